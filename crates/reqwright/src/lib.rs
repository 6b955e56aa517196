//! Requirements-based testing from one model.
