"""Who defaults on a credit card? A logistic regression, summarised as R would print it."""

from glmlite import datasets, glm

Default = datasets.load("Default")
fit = glm("default ~ balance + student", data=Default)
print(fit.summary())
