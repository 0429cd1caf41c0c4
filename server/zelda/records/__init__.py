"""What is stored: evaluations, transcripts, runs and events."""
