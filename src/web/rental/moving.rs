//! Moving a duty to another person, a check to another day, or a confirmation to the day when it really happened.

use askama::Template;
use axum::response::{IntoResponse, Response};

use super::context::{DutyContext, DutyPath};
use crate::{
    domain::{
        access::Permission::{self, ConfirmOwnDuty},
        calendar::format_date,
        field::Kind,
    },
    store::accounts,
    web::{Form, Page, Result, Routes, Viewer, done, input::Control, once, step::duty as step},
};

pub fn routes() -> Routes {
    Routes::default()
        .form("/evaluations/{number}/duties/{duty}/hand-over", ConfirmOwnDuty, ask_to_hand_over, hand_over)
        .form("/evaluations/{number}/duties/{duty}/new-date", ConfirmOwnDuty, ask_to_move, move_check)
        .form("/evaluations/{number}/duties/{duty}/correct", ConfirmOwnDuty, ask_to_correct, correct)
}

#[derive(Template)]
#[template(path = "rental/hand_over.html")]
struct HandOverPage<'a> {
    it: &'a DutyContext,
    form: &'a Form,
    people: Vec<String>,
}

async fn hand_over_page(it: &DutyContext, form: &Form) -> Result<Page> {
    it.directory.require_involved(&it.duty, &it.viewer.account)?;
    let accounts = accounts::with_role(it.viewer.store(), ConfirmOwnDuty.roles()).await?;
    // A name that two accounts share would be linked to neither, so those are offered by address.
    let is_shared = |name: &str| accounts.iter().filter(|other| other.name == name).count() > 1;
    let people =
        accounts.iter().map(|it| if is_shared(&it.name) { it.email.clone() } else { it.name.clone() }).collect();
    Ok(it.page(&format!("Hand over “{}”", it.duty.id.kind), form, &HandOverPage { it, form, people }))
}

async fn ask_to_hand_over(viewer: Viewer, place: DutyPath) -> Result<Page> {
    hand_over_page(&DutyContext::new(viewer, place).await?, &Form::default()).await
}

async fn hand_over(viewer: Viewer, place: DutyPath, mut form: Form) -> Result<Response> {
    let it = DutyContext::new(viewer, place).await?;
    let step = step::HandOver { to: form.text("to").into(), note: form.text("note").into() };
    let Some(record) = it.take(Some(step), &mut form).await? else {
        return Ok(hand_over_page(&it, &form).await?.into_response());
    };
    let notice = match record.require_duty(&it.duty.id)?.assignee.account {
        Some(_) => "Handed over. It is now on their Home page.",
        None => "Handed over. That name has no account that can confirm it, so a lead will record it for them.",
    };
    Ok(done(&if it.viewer.may(Permission::Read) { it.link() } else { "/".into() }, notice))
}

#[derive(Template)]
#[template(path = "rental/new_date.html")]
struct NewDate<'a> {
    it: &'a DutyContext,
    form: &'a Form,
}

fn move_page(it: &DutyContext, form: &Form) -> Result<Page> {
    it.directory.require_involved(&it.duty, &it.viewer.account)?;
    Ok(it.page("Set a new date for the check", form, &NewDate { it, form }))
}

async fn ask_to_move(viewer: Viewer, place: DutyPath) -> Result<Page> {
    move_page(&DutyContext::new(viewer, place).await?, &Form::default())
}

async fn move_check(viewer: Viewer, place: DutyPath, mut form: Form) -> Result<Response> {
    let it = DutyContext::new(viewer, place).await?;
    let to = form.require("to", Kind::Date, "Give the new day of the check");
    let step = to.map(|to| step::MoveCheck { to, reason: form.text("reason").into() });
    if it.take(step, &mut form).await?.is_none() {
        return Ok(move_page(&it, &form)?.into_response());
    }
    Ok(done(&it.link(), "The check has its new date."))
}

#[derive(Template)]
#[template(path = "rental/correct.html")]
struct CorrectPage<'a> {
    it: &'a DutyContext,
    form: &'a Form,
}

fn correction_page(it: &DutyContext, form: &Form) -> Result<Page> {
    it.directory.require_confirmer(&it.duty, &it.viewer.account)?;
    Ok(it.page(&format!("Correct the day of “{}”", it.duty.id.kind), form, &CorrectPage { it, form }))
}

async fn ask_to_correct(viewer: Viewer, place: DutyPath) -> Result<Page> {
    correction_page(&DutyContext::new(viewer, place).await?, &Form::default())
}

async fn correct(viewer: Viewer, place: DutyPath, mut form: Form) -> Result<Response> {
    let it = DutyContext::new(viewer, place).await?;
    let to = form.require("to", Kind::Date, "Give the day on which it really happened");
    let step = to.map(|to| step::Correct { to, reason: form.text("reason").into() });
    if it.take(step, &mut form).await?.is_none() {
        return Ok(correction_page(&it, &form)?.into_response());
    }
    Ok(done(&it.link(), "Corrected. The history keeps both days."))
}
