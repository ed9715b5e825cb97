"""The bicycle paper: trips, rates, incentives, stock and dispatch."""
