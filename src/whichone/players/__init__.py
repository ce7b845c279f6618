"""Questioners, answerers and guessers: scripted, planning and neural."""
