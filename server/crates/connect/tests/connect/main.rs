mod discovery;
mod mcp;
mod names;
mod oauth;
mod rest;
mod stdio;
mod support;
