"""How a class is paced, and when it is asked or told."""
