"""The master: the genetic algorithm of Hämäläinen and Alnajjar (2019) and its fitness function."""
