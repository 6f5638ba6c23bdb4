"""What a run has changed, in a form that can be shown, stored and taken back."""
