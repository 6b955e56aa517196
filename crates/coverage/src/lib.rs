//! Coverage objectives and the tests that meet them.
