"""Invented words for the scripts that scenes hold only when asked to. See `spelling`."""

from random import Random

from textloc.synthesis.chance import ranked
from textloc.synthesis.spelling import Abugida, Alphabet, Syllables

greek = Alphabet(
    "τ ν π κ ρ μ σ λ δ γ στ θ χ φ πρ β ξ ζ ψ",
    "α ο ι ε η ου υ ω ει αι ί ά",
    "ς ν ς α ο ση μα",
    "και το να του η της με για την οδός έξοδος είσοδος κέντρο τράπεζα φαρμακείο",
)
armenian = Alphabet(
    "ն ր կ մ տ ս հ վ յ լ գ բ դ թ պ ց ք ծ շ ղ ռ խ զ չ ջ ժ փ ձ ճ",
    "ա ե ի ո ու ը օ",
    "ն ր մ ս լ ց ներ թյուն",
    "և է որ այս համար մուտք ելք փողոց բանկ խանութ դեղատուն",
)
georgian = Alphabet(
    "ს რ მ ლ დ ბ ნ ვ გ თ შ ტ ც ხ კ ქ ზ პ წ ფ ყ ღ ძ ჩ ჯ ჭ",
    "ა ი ე ო უ",
    "ს ლი ბა ში ები",
    "და არ რომ ეს ქუჩა ბანკი მაღაზია აფთიაქი",
)
gujarati = Abugida(
    "અઆઇઉએઓઈ",
    "રનકમતવસપલયદજગહટબશડચળથણધભખછફષ",
    "ાેીોિુૂૈૌૃ",
    "પ્ર ત્ર સ્ટ ક્ષ શ્ર ર્મ દ્ય ન્ટ સ્વ ક્ત જ્ઞ",
    "ના માં ની થી ઓ નું",
    "ં",
)
gurmukhi = Abugida(
    "ਅਆਇਉਈਐਓ",
    "ਰਕਨਸਦਹਲਤਮਪਵਬਜਗਟਚਣਡਖਭਧਫਥੜਘਯ",
    "ਾੀਿੇੋੁੂੈੌ",
    "ਪ੍ਰ ਕ੍ਰ ਤ੍ਰ ਗ੍ਰ ਸ ਰ ਲ ਨ ਦ ਮ ਕ",
    "ਦਾ ਆਂ ਦੇ ਣਾ ਪੁਰ",
    "ੰ",
)
odia = Abugida(
    "ଅଆଏଉଓଇ",
    "ରକନବତମସପଲଦହଗଟଜଶୟଚଳଥଣଭଧଡଖଷଛ",
    "ାିେୁୋୀୂୃୈ",
    "ପ୍ର ନ୍ତ ଙ୍କ ତ୍ର କ୍ଷ ନ୍ଦ ଷ୍ଟ ସ୍ଥ ର୍ମ ଦ୍ଧ ଣ୍ଡ",
    "ରେ କୁ ର ଟି ରୁ",
    "ଂ",
)
sinhala = Abugida(
    "අඑඉආඋඔඇඒ",
    "නයවකමරතසලදපටගහබණඩජළශෂධච",
    "ිාුෙේැීොූෝ",
    "න්න ත්ත ක්ක න්ද ම්ම ල්ල ස්ථ ක්ෂ ප්\u200dර ත්\u200dර",
    "ය ට ක් න් ගේ ව",
)
lao = Syllables(
    "CTາF CັTF CTາ CີT CTອF CິTF ເCTF ແCTF Cະ CົTF CູT CຸTF ໄCT ໂCTF CTຳ ເCືTອF",
    "ນກສມລທວຕຄຫບພດປຈຂຊຍງອຮຖຜຟ",
    "ນງມກດບ",
    "່້",
)
khmer = Syllables(
    "CាF CF Cា C្រF Cុ CិF Cី Cំ Cេ CោF CូF CែF CF់ C្នា Cើ CួF Cៅ C្ពុ",
    "រនកមបសតពលទជដងយវចគអហភខធណផថឆ",
    "នងកមតលរបស",
)
burmese = Syllables(
    "Cာ CF် Cို C CF်း Cော Cား Cြ Cေ Cု CုF် Cျ Cီ CွF် Cူ Cဲ Cှ Cံ Cြို့",
    "ကမတသရပနအလစခဆထယဖဘဒဝဟဂ",
    "ငကနတညပမစ",
)
tibetan = Syllables(
    "CF་ CིF་ CོF་ Cུ་ CེF་ C་ སྐྱོF་ རྒྱF་ བCF་ CུFས་ གྲོF་ ལྷ་",
    "དགབམསཡལནཔརཁཆཞཤཀཏཐཚཅ",
    "ངགསནདལརབམ",
)


def hebrew(rng: Random) -> str:
    """A root with common affixes. Five letters take another form at the end of a word."""
    word = rng.choice(("", "", "", "ה", "ה", "ב", "ל", "ו", "מ", "ש"))
    for _ in range(rng.choice((2, 3, 3, 3, 4))):
        word += ranked(rng, "רלמתבשאנעדחקכפסהגצטז")
        word += ranked(rng, "יו") if rng.random() < 0.3 else ""
    word += rng.choice(("", "", "", "ה", "ים", "ות", "ת"))
    return word[:-1] + word[-1].translate(str.maketrans("כמנפצ", "ךםןףץ"))


def ethiopic(rng: Random) -> str:
    """Each consonant's seven syllables follow it in Unicode; the sixth has no vowel."""
    rows = (ranked(rng, "ተነመረየለበአሰከደገወቀሀዘጠፈቸሸጀ") for _ in range(rng.randint(2, 7)))
    return "".join(chr(ord(row) + ranked(rng, (5, 0, 3, 2, 1, 6, 4))) for row in rows)
