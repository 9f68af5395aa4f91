"""Has the person's own AI tool word their profile, and checks every line against what they typed.

This is the only code that prompts a model, and it runs only when asked.
"""
