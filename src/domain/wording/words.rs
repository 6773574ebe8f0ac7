//! The words that are nobody's own, as comparison keys with spaces between them.

use super::clauses::Class::{self, *};

#[rustfmt::skip]
pub const WORDS: [(Class, &str); 8] = [
    (Small, "a an the this that i im we were us our my me you your they them their it its is are am was been has have do \
        can of in on at by for from as and or so any some other else own same here there now still just really quite \
        exactly currently right far present please sorry need needs needed come follow fill done provided yes ok x etc \
        new next one na everyone everybody stuff thing things various several misc general usual whatever anything \
        anywhere relevant responsible asdf noch nicht à por"),
    (Negating, "to be will not no never dont cant cannot havent hasnt isnt nobody noone"),
    (Nothing, "none nothing nowhere everything all"),
    (Mark, "tbd tba tbc fixme xxx"),
    (Unknowing, "todo placeholder pending later yet dunno idk 未定 待定 未確定 未确定 待确认 不明 offen unklar \
        bekannt unbekannt définir confirmer déterminer definir confirmar determinar"),
    (Deferring, "ask asking awaiting depends"),
    (Doubting, "maybe perhaps probably possibly presumably hopefully guess might someone somebody anyone anybody \
        whoever somewhere wherever something"),
    (Turning, "but if whether who whom which where what when why how"),
];

/// Words that take a class only together: “waiting for Sam”, but not “waiting times”.
pub const PAIRS: [(Class, &str, &str); 6] = [
    (Deferring, "waiting", "for on"),
    (Deferring, "check checking discuss confirm", "with"),
    (Doubting, "i", "think"),
    (Unknowing, "pending under", "decision confirmation approval review discussion"),
    (Unknowing, "decide confirm decision coming", "later pending soon"),
    (Small, "this the", "moment time stage point"),
];

/// Words that take a class after a negating word or prefix: “not sure”, “undecided”, “Priya to confirm”.
#[rustfmt::skip]
pub const NEGATED: [(Class, &str); 2] = [
    (Unsettled, "know knows known sure certain idea clue confirm confirmed decide decided determined advise advised \
        clarified named announced defined assigned agreed chosen discussed specified identified appointed nominated \
        finalised finalized"),
    (Unknowing, "applicable available clear set settled selected picked added filled arranged"),
];

pub const PEOPLE: &str = "team teams people person staff colleague engineer engineers owner admin user users member \
    group department company management vendor";
pub const PLACES: &str = "cloud storage server servers system systems database disk drive folder bucket place places location \
    internal internally local locally online infrastructure prem premises onprem house inhouse safe secure company";
pub const AI: &str = "ai ml genai aiproject aiworkload project projects workload workloads";
pub const WORK: &str = "work job jobs task tasks data dataset datasets model models training inference experiment experiments \
    run runs research machine learning gpu gpus requests internal company test previous last";
pub const MEANS: &str = "possible impossible somehow copy without use stays";
