"""The diagram route on fault trees and other gates, where the diagram is built from the bottom up.

Rules become a circuit (`translation`), which is cut into `modules` and put in `orders`, built
into a binary decision diagram (`building`, by one of two `managers`), and run (`weights`, `plan`).
"""
