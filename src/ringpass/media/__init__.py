"""Reading images and video, and changing pixels."""
