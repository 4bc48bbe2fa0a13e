"""R's ``glm`` for Python."""
