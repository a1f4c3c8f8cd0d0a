"""The diagram route on fault trees and other gates, where the diagram is built from the bottom up.

Rules become a circuit (`translation`), which is cut into `modules` and ordered, built into a binary
decision diagram (`building`, on one of two `managers`), and run on the weights (`plan`).
"""
