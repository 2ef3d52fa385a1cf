"""How repofill feels while typing, beside llama-server in the same run."""
