//! What error pages, sign-in pages and consent walls say, in lower case.

/// Said of a missing page.
pub(super) const MISSING: &str = "page not found|page cannot be found|page can't be found|\
    page could not be found|page does not exist|page doesn't exist|page no longer exists|\
    page is no longer available|find that page|find the page|find this page|404 not found|error 404|\
    404 error|seite nicht gefunden|seite wurde nicht gefunden|fehler 404|page introuvable|\
    page non trouvée|erreur 404|página no encontrada|pagina non trovata|página não encontrada|\
    pagina niet gevonden|fant ikke siden|finner ikke siden|siden finnes ikke|siden ble ikke funnet|\
    siden blev ikke fundet|sidan hittades inte|sidan kunde inte hittas|sivua ei löytynyt|\
    nie znaleziono strony|страница не найдена|sayfa bulunamadı|ページが見つかりません|页面不存在|页面未找到|페이지를 찾을 수 없습니다|\
    page you are looking for|page you were looking for|page you're looking for|page you requested|\
    article is no longer available|article has been removed|article has expired|seite existiert nicht|\
    seite konnte nicht gefunden|page n'existe pas|page n'existe plus|página no existe|pagina non esiste|\
    pagina bestaat niet|fant ikke artikkelen|sidan finns inte|siden findes ikke|stránka nenalezena|\
    strona nie istnieje|сторінку не знайдено|halaman tidak ditemukan|पेज नहीं मिला|पृष्ठ नहीं मिला|\
    الصفحة غير موجودة";
/// What a site says of its own outage, and what news reports say of other sites.
pub(super) const OUTAGES: &str = "internal server error|service unavailable|\
    service temporarily unavailable|error establishing a database connection|down for maintenance|\
    unavailable for scheduled maintenance|site is under maintenance|not available in your region|\
    not available in your country|undergoing maintenance|unavailable for legal reasons|\
    backend fetch failed|en mantenimiento|en maintenance|in manutenzione|em manutenção|\
    технические работы";
/// An error only as a whole heading, since a headline may contain them.
pub(super) const ERROR_HEADINGS: &str = "404|403|410|500|502|503|error|oops|not found|nothing found|\
    article not found|product not found|forbidden|403 forbidden|access denied|bad gateway|502 bad gateway|\
    504 gateway time-out|server error|application error|an error occurred|an error has occurred|\
    something went wrong|too many requests|429 too many requests|maintenance|maintenance mode|\
    site maintenance|scheduled maintenance|under maintenance|under construction|temporarily unavailable|\
    we'll be back soon|we'll be right back|account suspended|wartungsarbeiten|vedlikehold|noe gikk galt|\
    ikke funnet|nicht gefunden|ein fehler ist aufgetreten|une erreur est survenue|\
    se ha producido un error|si è verificato un errore|ocorreu um erro|er is iets misgegaan|\
    något gick fel|noget gik galt|что-то пошло не так";
pub(super) const APOLOGIES: &str = "sorry|we're sorry|we are sorry|oops|whoops|uh oh|beklager|oi|tyvärr|\
    hoppsan|leider|entschuldigung|ups|oups|désolé|lo sentimos|spiacenti|извините";
/// How a site opens a sentence about itself.
pub(super) const OURSELVES: &str = "we|our|this|site|the site|website|the website|the page|the requested|\
    it looks like|vi|wir|die seite|nous|cette|sitio|sito";

pub(super) const SIGN_IN_HEADINGS: &str = "log in|login|sign in|log in to your account|\
    sign in to your account|logg inn|log ind|logga in|anmelden|connexion|se connecter|iniciar sesión|\
    accedi|inloggen";

pub(super) const CONSENT_HEADINGS: &str = "before you continue|we value your privacy|\
    we care about your privacy|your privacy choices|privacy settings|privacy gate|cookie consent|\
    cookie settings|cookiewall|we use cookies|uses cookies|bevor sie|ihre privatsphäre|\
    datenschutzeinstellungen|avant de continuer|avant d'accéder|antes de continuar|prima di continuare|\
    før du fortsetter|vi bruker informasjonskapsler|innan du fortsätter|vi bruger cookies|\
    vi använder cookies|wir verwenden cookies";
pub(super) const CONSENT_TOPICS: &str = "cookie|informasjonskaps|kakor|eväste|consent|samtykke|\
    einwilligung|personal data|personalised ads|personalized ads|tracking|privacy|personvern|datenschutz|\
    privatsphäre|vie privée|privacidad|prywatno|integritet|yksityisyy";
pub(super) const WELCOMES: &str = "welcome|willkommen|bienvenue|bienvenido|benvenuto|welkom|velkommen|\
    välkommen";
/// A notice speaks as "we" or to "you", and a report about cookies does neither.
pub(super) const PRONOUNS: &str = "we|our|you|your|vi|du|deg|dig|wir|ihnen|ihre|nous|vous|votre|wij|onze|\
    nuestros|utilizamos|usamos|noi|nostri|nasi|używamy|käytämme|мы";
pub(super) const CONSENT_BUTTONS: &str = "accept|agree|allow all|akzeptieren|zustimmen|einverstanden|\
    acept|accett|aceit|akkoord|godta|godkänn|hyväksy|akceptuj|принять|got it|tillad|tillat|tillåt|zgadzam|\
    souhlasím|kabul";
