"""Each coefficient in a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import computing
from glmlite.formatting import Part, Printable, Sentences, format_number
from glmlite.inference.intervals import confint
from glmlite.models import Fit, GlmFit, MultinomFit, PolrFit
from glmlite.plots.scales import Scale, event_of, link_of, scales_of
from glmlite.report.notes import notes_on
from glmlite.teaching.columns import terms_of
from glmlite.teaching.readings import Change, Reading, readings


@dataclass(frozen=True)
class Explanation(Printable):
    """A fit in words."""

    opening: str
    sentences: dict[str, str]
    """What each coefficient says, by its name."""
    notes: tuple[str, ...]

    def parts(self) -> Sequence[Part]:
        paragraphs = [self.opening, *(f"{name}: {text}" for name, text in self.sentences.items()), *self.notes]
        return [part for paragraph in paragraphs for part in ("", Sentences(paragraph))][1:]


class _Estimate(NamedTuple):
    """A number and the two ends of its interval."""

    values: Floats
    level: float

    def map(self, values: Floats) -> _Estimate:
        return _Estimate(np.array([values[0], *np.sort(values[1:])]), self.level)

    def interval(self, *, ratios: bool = False) -> str:
        low, high = map(_ratio if ratios else _number, self.values[1:])
        return "" if np.isnan(self.values).any() else f" ({100 * self.level:g}% interval {low} to {high})"


@computing()
def explain(fit: Fit, level: float = 0.95, method: str = "profile") -> Explanation:
    """Say what is modelled, and put each coefficient in a sentence with its interval. `method` is `confint`'s."""
    numbers = np.column_stack([fit.parameters, confint(fit, level, method, parm=fit.names)])
    columns = fit.estimate.columns
    absorbs = columns.without_noise(columns.any_null, 1e-6) != 0 if len(columns.null) else np.zeros(len(columns.norms))
    by_column, sentences = list(readings(fit.design)), {}
    for scale in scales_of(fit):
        for j, reading, tangled in zip(scale.positions, by_column, absorbs, strict=True):
            if j >= 0:
                reading = Reading(caveat=_ABSORBS) if tangled else reading
                sentences[fit.names[j]] = _sentence(fit, scale, reading, _Estimate(numbers[j], level))
    if isinstance(fit, PolrFit):
        for k, j in enumerate(range(len(fit.design.names) - 1, len(fit.names))):
            sentences[fit.names[j]] = _cut_point(fit, k, by_column[0], _Estimate(numbers[j], level))
    return Explanation(" ".join(_opening(fit)), sentences, notes_on(fit))


_ABSORBS = "It also carries the effect of an aliased column, from which these data cannot tell it apart"


def _opening(fit: Fit) -> Iterator[str]:
    scale, response = scales_of(fit)[0], fit.design.terms.response
    if isinstance(fit, MultinomFit):
        yield f"Modelled: the odds of each class of {response} against {fit.baseline}."
    elif isinstance(fit, PolrFit):
        yield f"Modelled: the {scale.multiplied or scale.linear} of {response}, alike at every cut point."
    elif isinstance(fit, GlmFit) and fit.classes:
        yield f"Modelled: the {scale.multiplied or scale.linear} of {event_of(fit)}."
    else:
        yield f"Modelled: the {scale.multiplied or scale.linear}."
    if not fit.design.terms.terms:
        return
    if scale.ratio:
        yield f"Each comparison is {'an' if scale.ratio[0] == 'o' else 'a'} {scale.ratio}."
    if isinstance(fit, GlmFit) and (fit.family.link.power or 0) < 0:
        yield "Where that is higher, the mean is lower."
    if any(variable.is_centred for term in terms_of(fit.design) for variable in term):
        yield f"An average over a factor's levels is the unweighted one of the {scale.linear}."
    alike = " among rows alike in the other predictors" if len(fit.design.terms.in_use) > 1 else ""
    yield f"These are associations{alike}, and need not be causes."


def _sentence(fit: Fit, scale: Scale, reading: Reading, estimate: _Estimate) -> str:
    value = estimate.values[0]
    if np.isnan(value):
        return "Its column is aliased, being a combination of earlier ones, so it has no estimate."
    if np.isinf(value):
        return _infinite(estimate)
    if reading.caveat or (len(reading.changes) > 1 and any(change.size != 1 for change in reading.changes)):
        return _bare(estimate, reading.caveat or "It is part of an interaction, and is not a slope")
    of_class = f" of {scale.label} against {fit.baseline}" if isinstance(fit, MultinomFit) else ""
    noun = (scale.multiplied or scale.linear) + of_class
    if not reading.changes:
        said = _level(fit, scale, noun, estimate)
    elif len(reading.changes) == 1:
        said = _comparison(scale, noun, reading.changes[0], estimate)
    else:
        said = _interaction(scale, noun, reading.changes, estimate)
    return _under(reading.conditions, said)


def _level(fit: Fit, scale: Scale, noun: str, estimate: _Estimate) -> str:
    shown = estimate.map(np.exp(estimate.values)) if scale.multiplied else estimate
    said = f"the {noun} {'are' if noun.startswith('odds') else 'is'} {_number(shown.values[0])}{shown.interval()}"
    if isinstance(fit, GlmFit) and fit.family.link.name not in ("identity", "log"):
        lowest, highest = fit.family.valid_predictors
        if lowest < estimate.values[0] < highest:
            mean = fit.family.link.mean(estimate.values)[0]
            said += f": a {'probability' if fit.classes else 'mean'} of {_number(mean)}"
    return said


def _comparison(scale: Scale, noun: str, change: Change, estimate: _Estimate) -> str:
    effect, plural = estimate.map(estimate.values * change.size), noun.startswith("odds")
    if not scale.multiplied:
        amount = f"{_number(effect.values[0])}{effect.interval()}"
        if change.against:
            return f"the {noun} for {change.subject} differs from that for {change.against} by {amount}"
        return f"{change.subject} is associated with a change of {amount} in the {noun}"
    ratios = effect.map(np.exp(effect.values))
    ratio, interval = ratios.values[0], ratios.interval(ratios=True)
    percent = f", or {_number(abs(100 * np.expm1(effect.values[0])), 3)}% {'lower' if ratio < 1 else 'higher'}"
    times = f"{_ratio(ratio)} times"
    ending = interval + percent * bool(1e-3 < ratio < 1e3)
    if not change.against:
        return f"{change.subject} is associated with {times} the {noun}{ending}"
    verb, those = ("are", "those") if plural else ("is", "that")
    other_way = f"The other way round, the {scale.ratio} is {_ratio(1 / ratio)}"
    return f"the {noun} for {change.subject} {verb} {times} {those} for {change.against}{ending}. {other_way}"


def _interaction(scale: Scale, noun: str, changes: Sequence[Change], estimate: _Estimate) -> str:
    first, second = sorted(changes, key=lambda change: bool(change.against))
    effect = first.subject + (f" against {first.against}" if first.against else "")
    modifier = f"for {second.subject}, compared with {second.against}" if second.against else f"with {second.subject}"
    if scale.multiplied:
        ratios = estimate.map(np.exp(estimate.values))
        of_class = f"for the {noun}, " if scale.label else ""
        amount = f"{_ratio(ratios.values[0])}{ratios.interval(ratios=True)}"
        return f"{of_class}the {scale.ratio} for {effect} is multiplied by {amount} {modifier}: an interaction"
    amount = f"{_number(estimate.values[0])}{estimate.interval()}"
    return f"the difference in the {noun} that goes with {effect} changes by {amount} {modifier}: an interaction"


def _cut_point(fit: PolrFit, k: int, reading: Reading, estimate: _Estimate) -> str:
    if np.isinf(estimate.values[0]):
        return _infinite(estimate)
    if reading.caveat:
        return _bare(estimate, "It is a cut point between two classes")
    chance, levels = estimate.map(link_of(fit).mean(estimate.values)), fit.response.levels
    event = f"{fit.design.terms.response} is {levels[k]}{' or lower' if k else ''}"
    return _under(reading.conditions, f"the probability that {event} is {_number(chance.values[0])}{chance.interval()}")


def _infinite(estimate: _Estimate) -> str:
    sign = "minus" if estimate.values[0] < 0 else "plus"
    return f"The estimate is {sign} infinity{estimate.interval()}, because the data are separated."


def _bare(estimate: _Estimate, caveat: str) -> str:
    return f"The estimate is {_number(estimate.values[0])}{estimate.interval()}. {caveat}."


def _under(conditions: str, said: str) -> str:
    text = f"{conditions}, {said}." if conditions else f"{said}."
    return text[0].upper() + text[1:]


def _number(value: float, digits: int = 4) -> str:
    return format_number(float(value), digits)


def _ratio(value: float) -> str:
    """With digits enough to show its distance from 1."""
    near_one = int(np.clip(-np.floor(np.log10(abs(value - 1))), 0, 9)) if 0 < abs(value - 1) < 1 else 0
    return _number(value, max(3, near_one + 1) + int(value > 1))
