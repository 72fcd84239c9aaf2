"""What a network sees of an image: pure tensor functions."""
