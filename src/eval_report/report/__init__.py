"""Turn a verdict into what people and programs read. Nothing here affects the verdict."""
