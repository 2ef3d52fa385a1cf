"""The Language Server Protocol front end. No other package uses LSP types or positions."""
