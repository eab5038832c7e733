"""An agent that learns programs online from a stream of characters and rewards, and reuses them as a skill library."""
