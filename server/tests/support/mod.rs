//! The real binary, a real database and a mock model, for the tests and the benchmarks.

pub mod agents;
pub mod client;
pub mod clock;
pub mod documents;
pub mod memory;
pub mod model;
pub mod postgres;
pub mod runs;
pub mod server;
pub mod service;
pub mod services;
pub mod sharing;
pub mod todos;
pub mod transfer;
