"""`--multi`: several subject keywords for a picture, each with its own confidence."""
