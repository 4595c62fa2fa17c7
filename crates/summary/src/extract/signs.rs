//! The words by which an article shows that something is only claimed, or is false.

use crate::text::List;

/// In a title, these announce a fact-check.
pub(super) static CHECK_TITLES: List = List::new(
    "fact_check factcheck fact_checking fact_checked fact_focus reality_check myths myter mythen \
     debunked debunking faktasjekk faktasjekken faktakoll \
     faktakollen faktatjek faktencheck faktenfinder faktenfuchs feitencheck vérification désintox intox vrai_ou_faux \
     verificación verificamos bulo checagem bufala фейк",
);

/// In a text, these show that it is one itself, and does not only mention one.
pub(super) static CHECK_PHRASES: List = List::new(
    "this_fact_check our_fact_check our_ruling we_rate_this_claim we_rate_the_claim we_rate_the_statement \
     we_rate_this_statement we_rate_it_false we_rate_it_mostly_false we_rate_it_pants \
     pinocchios denne_faktasjekken dieser_faktencheck diesem_faktencheck",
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

/// What else a verdict may be about. Most news has these too, so they do not show that something is only claimed.
pub(super) static EXHIBITS: List = List::new(
    "report reports story figure number image photo picture video clip bildet videoen bilden foto bild",
);

/// What goes round without anyone answering for it.
pub(super) static RUMOURS: List = List::new(
    "viral post posts meme rumor rumors rumour rumours circulating circulated widely_shared social_media \
     shared_widely shared_online shared_thousands shared_hundreds on_facebook on_tiktok on_whatsapp på_facebook \
     auf_facebook op_facebook sur_facebook en_facebook purports purportedly supposedly rykte rykter ryktet rykten rygte innlegg innlegget inlägg opslag \
     sosiale_medier sociala_medier sociale_medier gerücht gerüchte angeblich kursiert kursieren sozialen_medien \
     sozialen_netzwerken gerucht rumeur virale réseaux_sociaux publication circule circula redes_sociales boato",
);

/// What a fact-check puts before its rating.
pub(super) static VERDICT_LABELS: List = List::new(
    "verdict rating ruling assessment conclusion we_rate konklusjon vurdering konklusion slutsats bewertung fazit \
     oordeel veredicto",
);

/// These deny what went before, however long their sentence is.
pub(super) static REBUTTALS: List = List::new(
    "tell_a_different_story tells_a_different_story show_otherwise shows_otherwise say_otherwise says_otherwise \
     suggest_otherwise suggests_otherwise not_support_that not_support_this t_support_that t_support_this \
     not_bear_that_out not_bear_this_out not_borne_out contradict_her contradict_him contradict_that contradict_this \
     contradicts_her contradicts_him contradicts_that contradicts_this further_from_the_truth that_is_not_what \
     that_s_not_what that_isn_t_what wrong_about_that wrong_about_this disprove_this disprove_that disproves_this disproves_that \
     the_opposite_is_true have_you_believe so_the_story_goes \
     viser_noe_annet viser_noko_anna visar_något_annat viser_noget_andet das_gegenteil_ist \
     誤_り_だ 誤_り_で デ_マ_だ デ_マ_で 不_属_实 系_谣_言",
);

/// These deny something wherever they stand.
pub(super) static DENIALS: List = List::new(
    "untrue not_true t_true not_correct t_correct not_accurate t_accurate not_the_case t_the_case no_truth no_evidence \
     no_proof no_record no_basis no_such never_said never_happened did_not_happen didn_t_happen not_real t_real \
     not_genuine not_authentic falsely false_claim false_claims debunked disproved disproven hoax fabricated baseless \
     unfounded doctored does_not_hold_up doesn_t_hold_up is_made_up was_made_up a_fabrication \
     none_of_this_is_true none_of_that_is_true none_of_it_is_true neither_is_true did_not_say_that didn_t_say_that \
     refuted unsubstantiated misattributed misquoted misconception no_link digitally_altered digitally_manipulated \
     generated_by_ai lacks_context missing_context out_of_context not_supported_by never_uttered no_sign_that \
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
     mistaken exaggerated exaggeration overstated \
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

/// These open a sentence that turns against the one before.
pub(super) static BUTS: List = List::new("but however yet except men doch aber jedoch maar mais pero mas ma");

/// With one of these, a denial is someone's, and the article only reports it.
pub(super) static REPORTING: List = List::new(
    "said say says saying told reported called calls calling denied denies described dismissed insisted accused accuses accusing \
     warns warned wrote writes asserted asserts alleged alleges argued according sa sier seier mener kaller ifølge avviser säger sade enligt siger sagde sagte \
     sagt nannte laut zei zegt volgens selon déclaré dijo según disse segundo secondo",
);

pub(super) static NO: List = List::new("no nei nej nein nee non não нет");

/// These open a sentence that gives the one before to someone else: "So says …", "That is according to …".
pub(super) static HANDING_OVER: List = List::new(
    "that that_s that_is that_was this this_is so or_so or_that_s or_that_is at_least at_least_that_s at_least_that_is \
     that_at_least_is such_is det dette det_er så slik das dies das_jedenfalls das_zumindest dat zo c_est \
     c_est_du_moins eso así",
);

/// What may follow them, besides a word of saying or claiming.
pub(super) static TELLING: List = List::new(
    "what the_claim the_message the_story reads goes runs suggests ce_que ce_qu lo_que heißt soll står",
);

/// What is passed round as proof.
pub(super) static FOOTAGE: List = List::new(
    "video videos clip footage image images photo photos picture screenshot tweet chain_message videoen bilde bildet \
     bild foto vidéo vídeo",
);
