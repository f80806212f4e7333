"""From what people paste or type to the entries that they mean."""
