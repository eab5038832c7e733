"""The JSON formats of saved libraries and programs, and migrations from their earlier versions."""
