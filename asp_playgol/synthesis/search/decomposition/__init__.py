"""Divide and conquer: search for the parts of a program separately, and compose them into case trees and loops."""
