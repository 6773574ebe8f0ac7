//! All integration tests, in one binary because linking is slow: a module for each capability.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod accounts;
mod amount;
mod api;
mod asks;
mod audit;
mod bad_values;
mod both_ways;
mod browser;
mod cost;
mod derived_data;
mod embedded_postgres;
mod erasure;
mod exports;
mod fill;
mod fuzzed;
mod gate;
mod guards;
mod layers;
mod limits;
mod lists;
mod notify;
mod operating;
mod pages;
mod policy;
mod registers;
mod rental;
mod review;
mod spend;
mod support;
mod usage;
mod writing;
