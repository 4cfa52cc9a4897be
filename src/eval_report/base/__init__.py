"""What every other part uses: the records, sentences in two languages, and input errors."""
