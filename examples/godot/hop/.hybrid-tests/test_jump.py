# The player can jump onto a ledge that is 1.5 m high
start_game()
step_game(10)
heights = [
    step_game(hold=["jump"], watch=["Player:position:y"]).values["Player:position:y"] for _ in range(45)
]
assert max(heights) > 1.5, f"The jump is only {max(heights):.2f} m high"
