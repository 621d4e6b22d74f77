"""The words that mail programs, list servers and lawyers add to a message, in lower case and in many languages.

They back up the rules that go by shape. A phrase is found anywhere in a text, so a stem stands for all its forms.
"""

from collections.abc import Iterable


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (" ".join(phrase.split()) for phrase in text.split(","))))


def has_any(text: str, phrases: Iterable[str]) -> bool:
    """Return whether a lower-case text holds one of the phrases."""
    return any(map(text.__contains__, phrases))


WROTE = _phrases("""
    wrote, writes, written, said, says, quoting, quoth, schrieb, schreibt, zitat von, écrit, ecrit, escribi, escreveu,
    ha scritto, scrisse, scrive, schreef, skrev, skriver, kirjoitti, napisa, napsal, napísal, pisze, píše, írta, scris,
    yazdı, yazmış, menulis, rašė, rakstīja, kirjutas, escriure, đã viết, писал, пишет, пише, написа, έγραψε, כתב, كتب,
    نوشت, लिखा, เขียน, 写道, 寫道, 書きました, のメッセージ, のメール, 작성""")
ORIGINAL_MESSAGE = _phrases("""
    original message, reply message, reply separator, ursprüngliche nachricht, original-nachricht, originalnachricht,
    message d'origine, message original, mensaje original, mensagem original, messaggio originale,
    oorspronkelijk bericht, origineel bericht, ursprungligt meddelande, oprindelig meddelelse, opprinnelig melding,
    alkuperäinen viesti, wiadomość oryginalna, oryginalna wiadomość, původní zpráva, eredeti üzenet, исходное сообщение,
    原始邮件, 邮件原件, 原始郵件, 元のメッセージ, 원본 메""")
FORWARDED = _phrases("""
    forwarded, forward header, weitergeleitet, transféré, réexpédié, reenviado, encaminhada, reencaminhada, inoltrato,
    doorgestuurd, vidarebefordrat, videresendt, välitetty, edelleenlähetetty, przekazan, przekazywan, přeposlan,
    továbbított, redirecționat, iletilen, diteruskan, пересылаем, пересланн, перенаправлен, переадресован, προωθ, 转发,
    轉寄, 轉發, 転送, 전달""")
SENDER_LABELS = frozenset(
    _phrases("""from, von, de, da, van, från, fra, frá, lähettäjä, od, feladó, de la, kimden, dari, từ, от, от кого,
    від, από, מאת, من, จาก, 发件人, 寄件者, 寄件人, 差出人, 送信者, 보낸 사람, 보낸사람, author, sender""")
)
SUBJECT_LABELS = frozenset(
    _phrases("""subject, subj, betreff, objet, sujet, asunto, assunto, assumpte, oggetto, onderwerp, ämne, emne, efni,
    aihe, temat, předmět, predmet, tárgy, subiect, konu, judul, subjek, perihal, chủ đề, тема, θέμα, נושא, الموضوع,
    เรื่อง, 主题, 主旨, 件名, 제목""")
)
ANSWERS_BELOW = _phrases("""
    answers below, comments below, responses below, replies below, answers are below, comments are below, see inline,
    answers inline, comments inline, responses inline, replies inline, inline below, in-line below, in line below,
    comments in-line, comments in line, answered inline, responded inline, replied inline, below in red, below in blue,
    below in bold, below in green, below in caps, in red below, in blue below, in bold below, answers in red,
    comments in red, answers in blue, comments in blue, antworten unten, antworten im text, kommentare unten,
    réponses ci-dessous, réponses dans le texte, réponses en rouge, respuestas abajo, entre líneas, respostas abaixo,
    risposte sotto, antwoorden hieronder, ответы ниже""")

CLOSINGS = _phrases("""
    thank, many thanks, regards, best, kind regards, warm, cheers, sincerely, yours, greetings, with best, take care,
    gruß, gruss, grüße, viele grüße, beste grüße, liebe grüße, mit freundlich, danke, cordialement, bien à vous, merci,
    saludos, un saludo, atentamente, gracias, atenciosamente, abraço, obrigad, saluti, cordiali, grazie,
    met vriendelijke, groet, med vänlig, med venlig, med vennlig, mvh, terveisin, pozdrawiam, s pozdravem, с уважением,
    спасибо""")
SENT_FROM = _phrases("""
    sent from, sent via, sent with, sent using, get outlook, von meinem, gesendet von, gesendet mit, outlook für,
    diese nachricht wurde von meinem, envoyé de, envoyé à partir, obtenir outlook, télécharger outlook, enviado d,
    obtener outlook, obter o outlook, inviato da, ottieni outlook, verzonden, verstuurd van, skickat från, sendt fra,
    lähetetty, wysłane z, odesláno z, dikirim dari, отправлено, надіслано, iphone, ipad, 发自我的, 从我的, 從我的,
    나의""")
DEVICES = _phrases("""
    iphone, ipad, ipod, android, blackberry, samsung, galaxy, huawei, xperia, pixel, mobil, móvil, celular, phone,
    telefon, téléphone, tablet, outlook, yahoo, proton, gmail, windows, ios, superhuman, k-9, nabble, мобильн""")
VIEW_ONLINE = _phrases("""
    in browser, in your browser, in a browser, in a web browser, in your web browser, view online, view it online,
    read online, web version, online version, as a web page, as a webpage, trouble viewing, not displaying correctly,
    im browser, webversion, online-version, online ansehen, votre navigateur, le navigateur, version en ligne,
    navegador, versión web, nel browser, versione web, je browser, uw browser, webversie, webbläsar, przeglądar,
    в браузере, веб-верси, ブラウザ, 浏览器""")

UNSUBSCRIBE = _phrases("""
    unsubscri, abbestellen, désabonn, désinscri, desuscri, descadastr, disiscri, uitschrijven, avregistrera,
    leiratkoz, отписа, 配信停止, 退订, 수신거부""")
# What only a footer says.
NOTICES = UNSUBSCRIBE + _phrases("""
    to be removed from, removed from this list, remove yourself, to stop receiving, no longer wish to receive,
    not wish to receive, not want to receive, rather not receive, to leave this list, to leave the list,
    to sign off from, opt out of, opt out from, you are receiving this, you're receiving this,
    you’re receiving this, you received this, you receive this, you have received this message because,
    you have received this email because, you get this because, you got this email, you are subscribed,
    you are currently subscribed, email was sent to, e-mail was sent to, message was sent to, your subscription,
    email preferences, your preferences, notification settings, mail sent through, message was sent using,
    all rights reserved, automatically generated by, reply to this email directly, scanned for viruses,
    checked for viruses, no virus found, virus-free, has been scanned, before printing this, do you yahoo,
    your use of yahoo, groups sponsor, groups links, sponsored by:, abmelden, austragen, sie erhalten diese,
    alle rechte vorbehalten, vous recevez ce, tous droits réservés, de baja, cancelar la suscripción,
    cancelar tu suscripción, has recibido este, derechos reservados, cancelar inscrição, cancelar a inscrição,
    você recebeu est, direitos reservados, cancellarsi, annullare l'iscrizione, annulla l'iscrizione,
    diritti riservati, afmelden, avsluta prenumeration, afmeld, peruuta tilaus, wypisz, wypisać, odhlásit,
    odhlášení, вы получили это, 配信解除, 取消订阅, 取消訂閱, 수신 거부""")
# What a footer says, and a sender may say too. It counts in a paragraph that is set apart.
WEAK_NOTICES = _phrases("""
    mailing list, mailinglist, mailing-list, mail list, listinfo, majordomo, listserv, -request@, list archive,
    archives:, archive:, subscri, list info, faq:, posting guide, view this, privacy, terms of use, terms of service,
    copyright, ©, trademark, powered by, mailscanner, antivirus, sent by, sent through, generated, liste de diffusion,
    lista de, maillist, mailingliste, impressum, datenschutz, рассылк, メーリングリスト, 邮件列表""")
# A disclaimer speaks of the message itself, and has several of the legal terms.
THIS_MESSAGE = _phrases("""
    this e-mail, this email, this message, this communication, this transmission, this electronic, this mail,
    the information transmitted, the information contained, diese e-mail, diese nachricht, dieser e-mail,
    dieser nachricht, diese mail, diese email, ce message, ce courriel, cet e-mail, ce mail, este mensaje, este correo,
    esta mensagem, este e-mail, questo messaggio, questa e-mail, presente me, presente co, dit bericht,
    deze e-mail, detta e-, detta medd, denne e-, denne mail, tämä viesti, wiadomość,
    сообщени, письм, メール, 邮件, 메일""")
WRONG_RECIPIENT = _phrases("""
    intended recipient, intended only, intended solely, intended for the, addressee, in error, by mistake,
    notify the sender, irrtümlich, adressat, destinata, destinatá, par erreur, por error, por engano, per errore,
    geadresseerde, mottagare, modtager, vastaanottaja, адресат, по ошибке, 誤って, 收件人, 수신인""")
LEGAL_TERMS = WRONG_RECIPIENT + _phrases("""
    confiden, privileged, prohibited, unauthori, disclos, liability, views expressed, opinions expressed,
    not necessarily, vertraulich, nicht gestattet, unbefugt, interdit, prohibid, proibid, riservat, vietat,
    vertrouwelijk, konfidenti, fortrolig, luottamukselli, poufn, конфиденциальн, 機密, 保密, 禁止, 기밀, 금지""")
