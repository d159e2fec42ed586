"""The actor of Skeppstedt and Ahltorp (2018): nearest neighbours over word vectors."""
