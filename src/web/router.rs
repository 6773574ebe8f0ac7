//! The layers around the routes.

use std::sync::Arc;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::{Extensions, HeaderMap, StatusCode, Version, header},
    middleware::{from_fn_with_state, map_response_with_state},
    response::IntoResponse,
};
use tower_http::{
    CompressionLevel,
    compression::{CompressionLayer, Predicate, predicate::SizeAbove},
    csrf::CsrfLayer,
};

use super::{App, Rule, guard, headers, limits::MAX_BODY_BYTES, operations};

impl App {
    pub fn router(&self) -> anyhow::Result<Router> {
        let (router, rules) = super::routes().into_parts();
        let refusal = |_| {
            (StatusCode::FORBIDDEN, "This form was sent from another site, so it was not accepted.").into_response()
        };
        let same_site = CsrfLayer::new().add_trusted_origin(self.url(""))?.with_rejection_response(refusal);
        // The API takes no cookie, so another site has nothing there to borrow.
        let same_site = same_site.with_insecure_bypass(|_, address| address.path().starts_with("/api/"));
        let compression = CompressionLayer::new().quality(CompressionLevel::Precise(2));
        // The outermost comes first. As one layer, they are boxed and cloned once for a request, and not once each.
        let layers = (
            from_fn_with_state(self.clone(), operations::observe),
            compression.compress_when(SizeAbove::new(1024).and(is_shown_not_saved)),
            map_response_with_state(self.clone(), headers::add),
            // Outside the guard, which would offer to send a refused form again.
            same_site,
            from_fn_with_state((self.clone(), Arc::<[Rule]>::from(rules)), guard::guard),
            DefaultBodyLimit::max(MAX_BODY_BYTES),
        );
        Ok(router.layer(layers).with_state(self.clone()))
    }
}

/// Downloads go out as they are: they are large, and many are compressed already.
fn is_shown_not_saved(_: StatusCode, _: Version, headers: &HeaderMap, _: &Extensions) -> bool {
    !headers.contains_key(header::CONTENT_DISPOSITION)
}
