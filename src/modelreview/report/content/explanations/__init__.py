"""The parts of sections that say why: effects, estimates, the causes of a decline and the worst errors."""
