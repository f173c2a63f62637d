"""Trains the teacher, by gradients through a quasi-static model of pushing."""
