//! The words by which an article shows that something is only claimed, or is false.

use crate::text::List;

/// In a title, these announce a fact-check.
pub(super) static CHECK_TITLES: List = List::new(
    "fact_check factcheck fact_checking fact_checked fact_focus debunked debunking faktasjekk faktasjekken faktakoll \
     faktakollen faktatjek faktencheck faktenfinder faktenfuchs feitencheck vérification désintox intox vrai_ou_faux \
     verificación verificamos bulo checagem bufala фейк",
);

/// In a text, these show that it is one itself, and does not only mention one.
pub(super) static CHECK_PHRASES: List = List::new(
    "this_fact_check our_fact_check our_ruling we_rate_this_claim we_rate_the_claim we_rate_the_statement \
     we_rate_this_statement we_rate_it_false we_rate_it_mostly_false we_rate_it_pants denne_faktasjekken dieser_faktencheck diesem_faktencheck",
);

/// Headings under which a fact-check gives what it will refute.
pub(super) static CLAIM_LABELS: List = List::new(
    "claim the_claim what_was_claimed myth rumor rumour påstand påstanden påstående påståendet myte myt behauptung \
     die_behauptung mythos bewering affirmation l_affirmation afirmación la_afirmación mito alegação",
);

/// What a verdict calls the thing that it refutes.
pub(super) static CLAIMS: List = List::new(
    "claim claims claimed claiming assertion statement quote quotation påstand påstanden påstander påstandene påstår \
     hevder hevdar hevdes hevdet sitatet påståendet påstås hävdar hævder citatet behauptung behauptet behaupten \
     aussage zitat bewering beweert affirmation affirme affirment citation afirmación afirma asegura aseguran cita \
     alegação affermazione",
);

/// What goes round without anyone answering for it.
pub(super) static RUMOURS: List = List::new(
    "viral post posts meme rumor rumors rumour rumours circulating circulated widely_shared social_media facebook \
     tiktok whatsapp purports purportedly supposedly rykte rykter ryktet rykten rygte innlegg innlegget inlägg opslag \
     sosiale_medier sociala_medier sociale_medier gerücht gerüchte angeblich kursiert kursieren sozialen_medien \
     sozialen_netzwerken gerucht rumeur virale réseaux_sociaux publication circule circula redes_sociales boato",
);

/// These deny something wherever they stand.
pub(super) static DENIALS: List = List::new(
    "untrue not_true t_true not_correct t_correct not_accurate t_accurate not_the_case t_the_case no_truth no_evidence \
     no_proof no_record no_basis no_such never_said never_happened did_not_happen didn_t_happen not_real t_real \
     not_genuine not_authentic falsely false_claim false_claims debunked disproved disproven hoax fabricated baseless \
     unfounded doctored show_otherwise shows_otherwise does_not_hold_up doesn_t_hold_up is_made_up was_made_up a_fabrication \
     none_of_this_is_true none_of_that_is_true none_of_it_is_true neither_is_true did_not_say_that didn_t_say_that \
     stemmer_ikke stemmer_ikkje ikke_stemmer ikke_sant ikkje_sant ikke_riktig ikkje_rett ikke_korrekt usant usann \
     feilaktig ingen_bevis ikke_grunnlag aldri_sagt oppdiktet stämmer_inte inte_stämmer inte_sant osant felaktigt \
     inga_belägg inga_bevis aldrig_sagt påhittat passer_ikke ikke_sandt ikke_rigtigt usandt \
     stimmt_nicht stimmt_so_nicht nicht_stimmt stimmt_aber_nicht stimmt_jedoch_nicht nicht_wahr nicht_richtig unwahr \
     keine_belege keine_beweise keinen_beleg nie_gesagt fälschlich fälschlicherweise frei_erfunden widerlegt \
     falschmeldung falschbehauptung klopt_niet niet_waar onwaar geen_bewijs \
     pas_vrai pas_le_cas aucune_preuve jamais_dit à_tort infox n_en_est_rien infondée infondé \
     no_es_cierto no_es_verdad no_hay_pruebas no_hay_evidencia nunca_dijo falsamente bulo \
     não_é_verdade non_è_vero nessuna_prova bufala nieprawda неправда",
);

/// These deny something only as a predicate or alone: "is false", and not "a false start".
pub(super) static FALSE: List = List::new(
    "false fake lie wrong incorrect inaccurate misleading bogus unproven unsupported nonsense myth satire invented \
     feil galt falsk falske falskt misvisende villedende fel vilseledande forkert falsch gefälscht erfunden irreführend \
     unbelegt fälschung onjuist vals nep misleidend faux fausse fausses trompeur trompeuse falso falsa falsos falsas \
     engañoso engañosa enganoso fałsz ложь фейк",
);
pub(super) static COPULAS: List = List::new(
    "is are was were s be proved er var är ist sind war zijn est sont était es son era é são è sono это",
);

/// These turn against what was said before, more weakly.
pub(super) static CORRECTIONS: List = List::new(
    "in_fact in_reality in_truth actually the_truth_is not_so i_virkeligheten i_realiteten i_själva_verket \
     i_virkeligheden tatsächlich in_wahrheit in_wirklichkeit in_werkelijkheid en_réalité en_fait en_realidad \
     na_verdade in_realtà",
);

/// With one of these, a denial is someone's, and the article only reports it.
pub(super) static REPORTING: List = List::new(
    "said says saying told called calls calling denied denies described dismissed insisted accused accuses accusing \
     alleged alleges argued according sa sier seier mener kaller ifølge avviser säger sade enligt siger sagde sagte \
     sagt nannte laut zei zegt volgens selon déclaré dijo según disse segundo secondo",
);

pub(super) static NO: List = List::new("no nei nej nein nee non não нет");
