//! The names of months and time zones.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Mostly in the form that follows a day's number.
const MONTHS: [&str; 12] = [
    "january januar januari jänner janvier enero gennaio janeiro gener ianuarie tammikuuta stycznia ledna ocak \
     января січня януари ιανουαρίου január sausio styczeń leden tammikuu январь يناير जनवरी",
    "february februar februari février fevrier febrero febbraio fevereiro februarie helmikuuta lutego února şubat \
     февраля лютого февруари φεβρουαρίου február vasario feber luty únor helmikuu февраль فبراير फरवरी फ़रवरी",
    "march märz maerz mrz mars marts maart mrt marzo março martie maret maaliskuuta marca března mart \
     марта березня μαρτίου március kovo marzec březen maaliskuu март مارس मार्च",
    "april avril abril aprile aprilie huhtikuuta kwietnia dubna nisan апреля квітня април απριλίου április \
     balandžio kwiecień duben huhtikuu апрель أبريل अप्रैल",
    "may mai maj mei mayo maggio maio maig toukokuuta maja května mayıs мая май травня μαΐου május gegužės květen toukokuu مايو मई",
    "june juni juin junio giugno junho juny iunie kesäkuuta czerwca června haziran июня червня юни ιουνίου \
     június birželio czerwiec červen kesäkuu июнь يونيو जून",
    "july juli juillet julio luglio julho juliol iulie heinäkuuta lipca července temmuz июля липня юли ιουλίου \
     július liepos lipiec červenec heinäkuu июль يوليو जुलाई",
    "august augusti augustus août aout agosto agustus elokuuta sierpnia srpna ağustos августа серпня αυγούστου \
     augusztus rugpjūčio sierpień srpen elokuu август أغسطس अगस्त",
    "september septembre septiembre settembre setembro setembre septembrie syyskuuta września září eylül \
     сентября вересня септември σεπτεμβρίου szeptember rugsėjo wrzesień syyskuu сентябрь سبتمبر सितंबर",
    "october oktober octobre octubre ottobre outubro octombrie lokakuuta października října ekim октября \
     жовтня октомври οκτωβρίου október spalio październik říjen lokakuu октябрь أكتوبر अक्टूबर",
    "november novembre noviembre novembro noiembrie marraskuuta listopada listopadu kasım ноября листопада \
     ноември νοεμβρίου lapkričio listopad marraskuu ноябрь نوفمبر नवंबर",
    "december desember dezember décembre decembre diciembre dicembre dezembro desembre decembrie joulukuuta \
     grudnia prosince aralık декабря грудня декември δεκεμβρίου gruodžio grudzień prosinec joulukuu декабрь ديسمبر दिसंबर",
];

/// Known only as they stand, since their first letters may be another month's in another language.
const UNSHORTENED: [&str; 12] = [
    "siječnja januára januarja januara jaanuar janvāris janar yanvar xaneiro ionawr јануар јануара јануари \
     січень ינואר בינואר جانفي جنوری জানুয়ারি জানুয়ারী ஜனவரி มกราคม",
    "veljače februára februarja februara veebruar februāris shkurt fevral febreiro chwefror pebrero peb фебруар \
     фебруара лютий פברואר בפברואר فيفري فروری ফেব্রুয়ারি ফেব্রুয়ারী பிப்ரவரி กุมภาพันธ์",
    "ožujka marta märts marec machi mawrth marso març березень מרץ במרץ مارچ মার্চ மார்ச் มีนาคม",
    "travnja apríla aprila aprill aprīlis prill aprel aprili ebrill априла квітень אפריל באפריל إبريل ابريل أفريل \
     اپریل এপ্রিল ஏப்ரல் เมษายน",
    "svibnja mája máj maijs мај маја травень מאי במאי ماي مئی মে மே พฤษภาคม",
    "lipnja júna junija juna juuni jūnijs qershor iyun xuño mehefin hunyo јун јуна јуни червень יוני ביוני جوان \
     جون জুন ஜூன் มิถุนายน",
    "srpnja júla julija jula juuli jūlijs korrik iyul julai xullo gorffennaf hulyo јул јула јули липень יולי ביולי \
     جويلية يوليوز جولائی জুলাই ஜூலை กรกฎาคม",
    "kolovoza augusta avgusta avgust avg augusts gusht avqust agosti ogos awst agost agt ags серпень אוגוסט באוגוסט \
     اغسطس أوت غشت اگست আগস্ট ஆகஸ்ட் สิงหาคม",
    "rujna septembra septembris shtator sentyabr septemba setiembre setyembre септембар септембра вересень ספטמבר \
     בספטמבר شتنبر ستمبر सितम्बर সেপ্টেম্বর செப்டம்பர் กันยายน",
    "októbra oktobra oktobar oktoober oktobris tetor oktyabr oktoba hydref oktubre октобар октобра жовтень אוקטובר \
     באוקטובר اكتوبر اکتوبر अक्तूबर অক্টোবর அக்டோபர் ตุลาคม",
    "studenoga studenog novembra novembar novembris nëntor noyabr novemba tachwedd nobyembre nop новембар новембра \
     листопад נובמבר בנובמבר نونبر نومبر नवम्बर নভেম্বর நவம்பர் พฤศจิกายน",
    "prosinca decembra decembar detsember decembris dhjetor dekabr desemba disember decembro rhagfyr disyembre \
     децембар децембра грудень דצמבר בדצמבר دجنبر دسمبر दिसम्बर ডিসেম্বর டிசம்பர் ธันวาคม",
];

/// The month that a word names, in full or by its first three or four letters.
pub(super) fn month(word: &str) -> Option<i8> {
    static BY_NAME: LazyLock<HashMap<&str, i8>> = LazyLock::new(|| {
        let mut by_name = HashMap::new();
        for (month, names) in (1..).zip(MONTHS) {
            for name in names.split_whitespace() {
                by_name.insert(name, month);
                for (end, _) in name.char_indices().skip(3).take(2) {
                    by_name.entry(&name[..end]).or_insert(month);
                }
            }
        }
        for (month, names) in (1..).zip(UNSHORTENED) {
            by_name.extend(names.split_whitespace().map(|name| (name, month)));
        }
        by_name
    });
    BY_NAME.get(word.to_lowercase().as_str()).copied()
}

/// From 1 for Monday, if the text ends in an English weekday.
pub(super) fn last_weekday(text: &str) -> Option<i8> {
    let word = text.trim_end_matches([' ', ',', '.']).rsplit(' ').next()?;
    let days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
    (1..).zip(days).find(|(_, day)| word == *day || word == &day[..3]).map(|(number, _)| number)
}

/// Minutes east of UTC. A name that several zones share goes to the one that feeds most often mean.
pub(super) fn zone(name: &str) -> Option<i32> {
    Some(match name {
        "Z" | "z" | "UT" | "UTC" | "GMT" | "WET" => 0,
        "CET" | "MET" | "MEZ" | "BST" | "WEST" | "WAT" => 60,
        "CEST" | "MEST" | "MESZ" | "EET" | "SAST" | "CAT" => 120,
        "EEST" | "MSK" | "EAT" | "TRT" => 180,
        "PKT" => 300,
        "IST" => 330,
        "WIB" | "ICT" => 420,
        "SGT" | "HKT" | "PHT" | "AWST" => 480,
        "JST" | "KST" => 540,
        "ACST" => 570,
        "AEST" => 600,
        "ACDT" => 630,
        "AEDT" => 660,
        "NZST" => 720,
        "NZDT" => 780,
        "BRT" | "ART" | "ADT" => -180,
        "EDT" | "AST" => -240,
        "EST" | "ET" | "CDT" => -300,
        "CST" | "CT" | "MDT" => -360,
        "MST" | "MT" | "PDT" => -420,
        "PST" | "PT" | "AKDT" => -480,
        "AKST" => -540,
        "HST" => -600,
        _ => return None,
    })
}
