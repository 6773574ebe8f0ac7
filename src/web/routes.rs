//! A route cannot be declared without saying who may use it.

use axum::{
    Router,
    extract::DefaultBodyLimit,
    handler::Handler,
    http::Method,
    routing::{MethodFilter, MethodRouter, on},
};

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
    pub fn get<T: 'static>(self, path: &'static str, access: impl Into<Access>, handler: impl Handler<T, App>) -> Self {
        self.add(Method::GET, path, access.into(), false, on(MethodFilter::GET, handler))
    }

    pub fn post<T: 'static>(
        self,
        path: &'static str,
        access: impl Into<Access>,
        handler: impl Handler<T, App>,
    ) -> Self {
        self.add(Method::POST, path, access.into(), false, on(MethodFilter::POST, handler))
    }

    pub fn put<T: 'static>(self, path: &'static str, access: impl Into<Access>, handler: impl Handler<T, App>) -> Self {
        self.add(Method::PUT, path, access.into(), false, on(MethodFilter::PUT, handler))
    }

    /// A POST whose handler streams a body of up to `max_bytes`.
    pub fn upload<T: 'static>(
        self,
        path: &'static str,
        access: impl Into<Access>,
        max_bytes: usize,
        handler: impl Handler<T, App>,
    ) -> Self {
        self.add(
            Method::POST,
            path,
            access.into(),
            true,
            on(MethodFilter::POST, handler).layer(DefaultBodyLimit::max(max_bytes)),
        )
    }

    /// Gives the route that was added last as long as an upload has, because it reads one or waits for its turn.
    pub fn slow(mut self) -> Self {
        if let Some(rule) = self.rules.last_mut() {
            rule.is_slow = true;
        }
        self
    }

    /// Lets text in the shape of a secret through to the route that was added last.
    pub fn taking_secrets(mut self) -> Self {
        if let Some(rule) = self.rules.last_mut() {
            rule.takes_secrets = true;
        }
        self
    }

    /// Lets the form of the route that was added last bring a file.
    pub fn with_file(mut self, max_bytes: u64) -> Self {
        if let Some(rule) = self.rules.last_mut() {
            rule.max_file_bytes = Some(max_bytes);
        }
        self.slow()
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.rules.extend(other.rules);
        Self { router: self.router.merge(other.router), rules: self.rules }
    }

    pub fn into_parts(self) -> (Router<App>, Vec<Rule>) {
        (self.router, self.rules)
    }

    fn add(
        mut self,
        method: Method,
        path: &'static str,
        access: Access,
        is_upload: bool,
        route: MethodRouter<App>,
    ) -> Self {
        self.rules.push(Rule {
            method,
            path,
            access,
            is_upload,
            is_slow: is_upload,
            max_file_bytes: None,
            takes_secrets: false,
        });
        Self { router: self.router.route(path, route), rules: self.rules }
    }
}
