"""What each column is for. Nothing outside this folder guesses that."""
