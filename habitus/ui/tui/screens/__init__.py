"""One module a screen. `app.SCREENS` lists those that have a tab."""
