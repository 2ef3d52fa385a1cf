"""A `Language` record for each language, and the scanner and the reader that they share."""
