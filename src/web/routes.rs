//! A route cannot be declared without saying who may use it.

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request},
    handler::Handler,
    http::Method,
    response::Response,
    routing::{self, MethodRouter},
};
use futures_util::future::BoxFuture;

use super::App;
use crate::domain::access::Permission;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Anyone,
    SignedIn,
    With(Permission),
    /// The secret in the second step of the path, of a kind of link that has this permission.
    Link(Permission),
}

impl From<Permission> for Access {
    fn from(permission: Permission) -> Self {
        Self::With(permission)
    }
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    /// Its handler streams the body, so the guard does not read it as a form.
    pub is_upload: bool,
    /// Takes or reads a file, and so gets minutes where other routes get seconds.
    pub is_slow: bool,
    /// Its form may bring a file of up to so many bytes.
    pub max_file_bytes: Option<u64>,
    /// It is meant to be sent secrets, and keeps them out of the history.
    pub takes_secrets: bool,
}

#[derive(Default)]
pub struct Routes {
    router: Router<App>,
    rules: Vec<Rule>,
}

impl Routes {
    pub fn get<T>(self, path: &'static str, access: impl Into<Access>, handler: impl Handler<T, App>) -> Self {
        self.add(Method::GET, path, access.into(), routing::get(AnyHandler::of(handler)))
    }

    pub fn post<T>(self, path: &'static str, access: impl Into<Access>, handler: impl Handler<T, App>) -> Self {
        self.add(Method::POST, path, access.into(), routing::post(AnyHandler::of(handler)))
    }

    pub fn put<T>(self, path: &'static str, access: impl Into<Access>, handler: impl Handler<T, App>) -> Self {
        self.add(Method::PUT, path, access.into(), routing::put(AnyHandler::of(handler)))
    }

    /// A page with a form, which is sent to the page's own address.
    pub fn form<T, U>(
        self,
        path: &'static str,
        access: impl Into<Access>,
        show: impl Handler<T, App>,
        send: impl Handler<U, App>,
    ) -> Self {
        let access = access.into();
        self.get(path, access, show).post(path, access, send)
    }

    /// A POST whose handler streams a body of up to `max_bytes`.
    pub fn upload<T>(
        self,
        path: &'static str,
        access: impl Into<Access>,
        max_bytes: usize,
        handler: impl Handler<T, App>,
    ) -> Self {
        let route = routing::post(AnyHandler::of(handler)).layer(DefaultBodyLimit::max(max_bytes));
        self.add(Method::POST, path, access.into(), route).change_last(|rule| rule.is_upload = true).slow()
    }

    /// Gives the route that was added last as long as an upload has, because it reads one or waits for its turn.
    pub fn slow(self) -> Self {
        self.change_last(|rule| rule.is_slow = true)
    }

    /// Lets text in the shape of a secret through to the route that was added last.
    pub fn taking_secrets(self) -> Self {
        self.change_last(|rule| rule.takes_secrets = true)
    }

    /// Lets the form of the route that was added last bring a file.
    pub fn with_file(self, max_bytes: u64) -> Self {
        self.change_last(|rule| rule.max_file_bytes = Some(max_bytes)).slow()
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.rules.extend(other.rules);
        Self { router: self.router.merge(other.router), rules: self.rules }
    }

    pub fn into_parts(self) -> (Router<App>, Vec<Rule>) {
        (self.router, self.rules)
    }

    fn add(mut self, method: Method, path: &'static str, access: Access, route: MethodRouter<App>) -> Self {
        let rule =
            Rule { method, path, access, is_upload: false, is_slow: false, max_file_bytes: None, takes_secrets: false };
        self.rules.push(rule);
        Self { router: self.router.route(path, route), rules: self.rules }
    }

    fn change_last(mut self, change: impl FnOnce(&mut Rule)) -> Self {
        if let Some(rule) = self.rules.last_mut() {
            change(rule);
        }
        self
    }
}

/// One type for all handlers. Otherwise axum's wrappers are compiled anew for each, which takes a quarter of the build.
#[derive(Clone)]
struct AnyHandler(Arc<dyn Fn(Request, App) -> BoxFuture<'static, Response> + Send + Sync>);

impl AnyHandler {
    fn of<T>(handler: impl Handler<T, App>) -> Self {
        Self(Arc::new(move |request, app| Box::pin(handler.clone().call(request, app))))
    }
}

impl Handler<(), App> for AnyHandler {
    type Future = BoxFuture<'static, Response>;

    fn call(self, request: Request, app: App) -> Self::Future {
        self.0(request, app)
    }
}
