"""Open folders and files, for the server and the commands alike."""
