//! Runs tests against an implementation and weighs the evidence.
