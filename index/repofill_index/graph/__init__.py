"""The semantic graph: definitions, the edges between them, and type inference at a cursor."""
