"""From a verdict to what people and programs read. Nothing here decides."""
