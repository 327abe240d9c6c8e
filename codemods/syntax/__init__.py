"""What is code, comment and string in each language, and what the code declares."""
