"""Looks for an exact counterexample. It shares no algebra with the proofs that it guards."""
