"""Inventing words that look right. Every list runs from its commonest entry to its rarest."""

from dataclasses import dataclass
from random import Random

from textloc.synthesis.chance import ranked


def _syllable_count(rng: Random) -> int:
    return rng.choice((1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6))


@dataclass(frozen=True)
class Alphabet:
    """Words of onsets, vowels and codas, mixed with real short words. Lists are space-separated."""

    onsets: str
    vowels: str
    codas: str
    common: str

    def __call__(self, rng: Random) -> str:
        if rng.random() < 0.4:
            return ranked(rng, self.common.split())
        word = ""
        for position in range(rng.choice((1, 1, 2, 2, 2, 3, 3, 4))):
            if position or rng.random() < 0.8:
                word += ranked(rng, self.onsets.split())
            word += ranked(rng, self.vowels.split())
        return word + (ranked(rng, self.codas.split()) if rng.random() < 0.75 else "")


@dataclass(frozen=True)
class Abugida:
    """Brahmic words: an optional opening vowel, then consonants or conjuncts with vowel signs."""

    vowels: str
    consonants: str
    signs: str
    conjuncts: str
    endings: str
    nasal: str = ""
    openers: str = ""  # The consonants that may start a word, where not all may.

    def __call__(self, rng: Random) -> str:
        count = _syllable_count(rng)
        word = ranked(rng, self.vowels) if rng.random() < 0.15 else ""
        for position in range(len(word), count):
            joined = rng.random() < (0.27 if position else 0.03)
            if self.openers and not position:
                word += ranked(rng, self.openers)
            else:
                word += ranked(rng, self.conjuncts.split() if joined else self.consonants)
            word += ranked(rng, self.signs) if rng.random() < 0.62 else ""
            word += self.nasal if position < count - 1 and rng.random() < 0.09 else ""
        return word + (ranked(rng, self.endings.split()) if rng.random() < 0.3 else "")


@dataclass(frozen=True)
class Syllables:
    """An unbroken run of syllables. In a pattern, C is the consonant, T a tone and F a final."""

    patterns: str
    consonants: str
    finals: str
    tones: str = ""

    def __call__(self, rng: Random) -> str:
        return "".join(
            ranked(rng, self.patterns.split())
            .replace("C", ranked(rng, self.consonants))
            .replace("T", ranked(rng, self.tones) if self.tones and rng.random() < 0.35 else "")
            .replace("F", ranked(rng, self.finals))
            for _ in range(_syllable_count(rng))
        )


_latin_word = Alphabet(
    "t r s n l c m d p b h v f g st w th ch k tr pr nt sh ll br gr j cl nd ss y qu z x",
    "e a i o u e a o ea ou y ee ai oo ie io é ü",
    "s n r t l d ng y m nt st ck nd ss p rs x ght k ll g w f",
    "the of and to in for a no on at is by exit open sale stop road only shop park free new city "
    "hotel cafe street house bank food way centre entry please all off parking market it we up "
    "station school private danger store office keep out fire door bar welcome I service & you "
    "quality hill pizza library police taxi left right push pull tickets Ltd. St. it's drive-in "
    "information restaurant pharmacy university emergency international",
)
cyrillic = Alphabet(
    "н т р с в л к м д п ст б г з пр ч ж х ш тр ск ц щ ф",
    "о а е и у я ы ю ё",
    "й н м т в л к р с х ть ль ний ция",
    "и в на не с по для от вход выход улица дом аптека кафе магазин центр банк стоп продукты",
)
kannada = Abugida(
    "ಅಆಇಉಎಒಈಏಐಓಊ",
    "ರದನಗಕಲತವಸಮಯಳಬಪಡಹಟಶಜಣಚಷಧಭಥಖಫಘ",
    "ಿುಾೆೇೂೋೊೀೈೌೃ",
    "ಲ್ಲ ತ್ತ ನ್ನ ಕ್ಕ ದ್ದ ಪ್ರ ಟ್ಟ ಮ್ಮ ಳ್ಳ ತ್ರ ಕ್ಷ ಸ್ತ ಪ್ಪ ರ್ಕ ದ್ಯ ಸ್ವ ಚ್ಚ ಶ್ರ ಡ್ಡ ರ್ಮ ಣ್ಣ ಸ್ಥ ಷ್ಟ್ರ ಜ್ಞ",
    "ಗಳು ದ ಲ್ಲಿ ಗೆ ರು ಲ್ ನ್ ಸ್ ರ್ ವನ್ನು",
    "ಂ",
)
telugu = Abugida(
    "అఆఇఉఎఒఈఏఐఓఊ",
    "నరలకతవదమపసయచగడటబజశహణళషధభథఖఫ",
    "ుిాేోెీూొైౌృ",
    "న్న ప్ర ల్ల క్క త్త ట్ట స్త త్ర ప్ప మ్మ ద్ద చ్చ క్ష ద్య ర్వ స్వ శ్ర డ్డ ర్మ స్థ ష్ట్ర జ్ఞ",
    "లు లో ము కు ని డు ల్ న్ స్ ర్",
    "ం",
)
tamil = Abugida(
    "அஇஎஉஆஒஏஊஐஓஈ",
    "கதவபமரலடனயசளறநழணஜஸஷஹ",
    "ுிாைெேோொூீ",
    "க்க த்த ட்ட ப்ப ந்த ங்க ண்ட ம்ப ன்ற ல்ல ற்ற ச்ச ள்ள ன்ன ர்க ஞ்ச ம்ம ஸ்ட",
    "ம் ல் ன் ர் கள் ள் ய் ஸ்",
    openers="கபமவதசநரயஜ",
)
malayalam = Abugida(
    "അഇആഎഉഒഏഓഈഐഊ",
    "കയരവതനമപലടസളറചണദശഗജഴബഷഹധഭഫഖ",
    "ിുാെേോീൂൊൈൃ",
    "ക്ക ന്ന ത്ത ട്ട പ്പ ങ്ങ ച്ച ണ്ട ല്ല പ്ര ന്ത ള്ള മ്മ റ്റ മ്പ ത്ര ക്ഷ ഞ്ഞ ദ്യ ങ്ക സ്ഥ സ്വ ശ്ര",
    "രം ൽ ൻ ർ കൾ ത് യും ണ് സ്",
    openers="കപമവസതനചരഗബജശലദഹ",
)
devanagari = Abugida(
    "अआइउएओईऔऊ",
    "करनसतमहलयवपदबगजशचटभडधथखषणफछठघ",
    "ाेिीोुूैौृ",
    "प्र त्र क्ष स्त न्द र्म स्ट द्य श्र क्त ल्ल त्त द्ध च्च स्थ र्ग म्ब ष्ट्र ज्ञ",
    "ना ता र कों पुर ल ड़ा एँ",
    "ं",
)
bengali = Abugida(
    "আঅএইউওঈ",
    "রনকবলতমসপদহযটশজগচছভথধখষডফণঘ",
    "ােিুোীূৃৈৌ",
    "প্র ন্ত ক্ষ ত্র স্ট ন্দ ব্য র্ম ঙ্গ ক্ত স্থ দ্ধ ল্ল ষ্ট চ্ছ শ্র জ্ঞ",
    "র কে য় টি তে ড়ি রং",
)
thai = Syllables(
    "CTาF CัTF CTา CีT CTอF CิTF เCTF แCTF Cะ CูT CุTF ไCT โCTF CTำ เCีTยF เCืTอF ใCT",
    "นรกมสทลวตคหบพดปจขชยงอถผซฟศ",
    "นงมกดบ",
    "่้",
)


def latin(rng: Random) -> str:
    """A word, or now and then an address or a code. W is a word, H a hexadecimal digit."""
    if rng.random() > 0.05:
        return _latin_word(rng)
    patterns = (
        "www.W.com W@W.org WHHHHHHHHHH https://W.net/W W.W@W.co.uk WHHHHHHHHHHHHHHHHHHHHHH "
        "/W/W/W.W W_W(W) www.WW.in/W?W=HH"
    )
    return "".join(
        _latin_word(rng) if c == "W" else rng.choice("0123456789abcdef") if c == "H" else c
        for c in rng.choice(patterns.split())
    )


def arabic(rng: Random) -> str:
    """A root of two to four consonants, with long vowels between them and common affixes."""
    word = rng.choice(("", "", "", "ال", "ال", "م", "و", "الم", "ب", "أ", "ت"))
    for _ in range(rng.choice((2, 3, 3, 3, 4))):
        word += ranked(rng, "لمنربتعدسفكقهحجشصطخزضثذغظ")
        word += ranked(rng, "ايو") if rng.random() < 0.3 else ""
    return word + rng.choice(("", "", "", "ة", "ة", "ات", "ية", "ين", "ى"))


HAN = (
    "中大国人行公店一出入口市路上学生天安门东西南北车站电业家新有会小心方场区银酒楼院医"
    "地水火山海金华文化工商司理发开关时间请勿停止禁全消防通道服务餐厅食品茶花园城街号室"
    "厦馆书局广告超美容药房警察注意危险欢迎光临高速铁机器设备管部热线免费营专卖的是在不"
    "二三十百年月日本京都州省图教育研究所科技信息网络建筑装饰鲜肉鱼面饭鞋龍橋藝麗灣"
)
KANA = "のいしンたスーにとルかるトてなイはラをリクまですらッシドアきこくタャレっおカマコ"
HANGUL = "이다의는에하고가지한기로사서리자도대시수인정어아구국장전주동화원문역식당길입출약점"


def cjk(rng: Random) -> str:
    """A run of Chinese, of Japanese or of Korean."""
    letters = rng.choice((HAN, HAN, HAN, HAN, KANA + HAN[:40], HANGUL))
    return "".join(rng.choices(letters, k=rng.choice((1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 9))))


def number(rng: Random) -> str:
    """A count, price, time, date or telephone number. N is a digit from 1, and D any digit."""
    patterns = (
        "N ND NDD N ND NDDD N.DD 20DD $ND 1D:3D ND% NDD-DDDD NDDDDDDDDD N,DDD 1D/0N NDDDDD "
        "NDDDDDDDDDDDDDDDDD 1DD.1DD.N.ND +N-DDD-DDD-DDDD"
    )
    lowest = {"N": 1, "D": 0}
    pattern = ranked(rng, patterns.split())
    return "".join(str(rng.randint(lowest[c], 9)) if c in lowest else c for c in pattern)
