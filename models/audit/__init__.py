"""How much of a caption is its author (Lee, Doh and Jeong, HCMIR 2023)."""
