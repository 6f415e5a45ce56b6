"""The measures in metres that tunnels and viaducts share with their models, for a 4 m path."""

# A tunnel's walls rise to `SPRING_M`, and a half circle spans them. Its lining is this thick.
BORE_HALF_M, SPRING_M, LINING_M = 2.4, 2.1, 0.7
# A portal's half width, height, and depth into the hill, and how far it reaches under the path.
PORTAL_M, PORTAL_FOOT_M = (4.8, 6.6, 4.2), 1.8
# A deck's half width and thickness, and how far its parapets stand from its middle.
DECK_HALF_M, DECK_DEPTH_M, PARAPET_M = 2.6, 0.6, 2.3
# Ground that rises through a deck is dug away, unless it is higher than this and so buries it.
DEEPEST_SPUR_M = 10
# An arch's length from pier to pier, and its height from its springing to the deck's underside.
ARCH_SPAN_M, ARCH_RISE_M = 12.0, 5.9
# The half width, half thickness and height of one tier of a pier.
PIER_M = 2.45, 1.1, 8.0
# How far a bridge's own piles reach down, and the height of each trestle under those.
PILE_M, TRESTLE_M = 8.0, 4.0
