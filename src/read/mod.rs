//! One module for each file format, each giving a [`Design`](crate::model::Design).
