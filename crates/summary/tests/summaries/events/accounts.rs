//! Made-up reports.

/// An outlet, a title and a text.
pub(super) type Account = (&'static str, &'static str, &'static str);

pub(super) const MILL_1: Account = (
    "mill1",
    "Tollvik paper mill to close in March",
    "The Tollvik paper mill will close in March, its owner Norbark said on Monday. The 240 workers were told at \
     a meeting in the canteen.\nNorbark blamed the price of power and falling demand for newsprint. The union \
     said that it would ask the government to look for a buyer.",
);

pub(super) const MILL_2: Account = (
    "mill2",
    "Norbark shuts its mill, and 240 lose their jobs",
    "Some 240 people are to lose their jobs as Norbark gives up making paper at Tollvik. Demand for newsprint \
     has halved in ten years, its director explained.\nWorkers leaving the mill spoke of shock. Their union \
     wants talks before the machines stop for good.",
);

pub(super) const MILL_3: Account = (
    "mill3",
    "End of an era as Tollvik loses its paper mill",
    "After a century of paper, Tollvik is losing its largest employer. Norbark has decided that the mill cannot \
     pay its way with power so dear.\nThe mayor promised help for the 240 workers, and hopes that a buyer can \
     find another use for the riverside halls.",
);

pub(super) const FERRY_1: Account = (
    "ferry1",
    "Ferry runs aground off Skarholm",
    "The ferry Havsula ran aground in thick fog off Skarholm early on Monday. All 86 passengers were taken ashore \
     by lifeboats, and nobody was hurt.\nThe coastguard said that the hull was not leaking. Tugs will try to pull \
     the ship free at high tide.",
);

pub(super) const FERRY_2: Account = (
    "ferry2",
    "Passengers rescued from stranded Havsula",
    "Lifeboats brought 86 passengers to safety after their ferry struck rocks near Skarholm. Fog had cut the view \
     to a few metres, according to the coastguard.\nThe captain of the Havsula is being interviewed, and crossings \
     are cancelled until another vessel arrives.",
);

/// It has the mill's town, and a closure.
pub(super) const BAKERY: Account = (
    "bakery",
    "Tollvik baker wins prize for her rye bread",
    "Ingrid Aune has won the national prize for rye bread, with a sourdough that her grandmother began. The jury \
     tasted ninety loaves over two days.\nHer shop will close for a week while she travels to collect the medal. \
     She plans to take on a second apprentice in the autumn.",
);

pub(super) const FIRE_AS_SEEN: Account = (
    "seen",
    "Flames engulf Granli warehouse",
    "Flames engulfed a warehouse at Granli overnight, and thick smoke drifted across the railway. Firefighters \
     from six stations fought the blaze until dawn.\nNeighbours were evacuated to a school, where volunteers \
     handed out blankets and soup to families in their nightclothes.",
);

pub(super) const FIRE_AS_COUNTED: Account = (
    "counted",
    "Vestmat loses winter stock",
    "The grocer Vestmat has lost its entire winter stock of frozen fish, worth 90 million kroner. Its insurer \
     Trygdal expects a record claim.\nSupermarkets were warned of empty freezers, and deliveries will be \
     rerouted through a depot abroad for several months.",
);

pub(super) const FIRE_IN_FULL: Account = (
    "full",
    "Vestmat stock lost as flames engulf Granli warehouse",
    "A blaze at Granli has destroyed the warehouse where the grocer Vestmat kept frozen fish for the winter. \
     Firefighters evacuated neighbours as smoke closed the railway.\nThe stock was worth 90 million kroner, \
     says the insurer Trygdal, and supermarkets fear empty freezers.",
);

/// In each language, two accounts of one event and one of another.
pub(super) const OTHER_LANGUAGES: [Account; 6] = [
    (
        "no1",
        "Ras stenger riksveien ved Brattli",
        "Et stort ras har stengt riksveien ved Brattli natt til mandag. Ingen biler ble tatt av steinmassene, \
         opplyser politiet.\nGeologer skal undersøke fjellsiden før veien kan åpnes igjen, og det er ikke mulig \
         å kjøre rundt. Skolebussen er innstilt inntil videre.",
    ),
    (
        "no2",
        "Bygda Brattli er isolert etter raset",
        "Innbyggerne i Brattli kommer seg ikke på jobb, for riksveien ligger under flere tonn med stein. Politiet \
         ber folk holde seg unna fjellsiden.\nEn geolog er på vei med helikopter, og kommunen vil sette inn båt \
         for dem som må til legen.",
    ),
    (
        "no3",
        "Korpset fra Lunde vant mesterskapet",
        "Skolekorpset fra Lunde ble best i landet da mesterskapet ble avgjort i helgen. Dirigenten sier at de har \
         øvd hver eneste kveld siden jul.\nMusikantene ble møtt med flagg og kake da de kom hjem, og nå venter en \
         konsert i kirken for hele kommunen.",
    ),
    (
        "zh1",
        "青川大桥今日正式通车",
        "历时四年建设的青川大桥今日上午正式通车，两岸居民过江时间由一小时缩短到十分钟。大桥全长三千米，设有六条车道。\n\
         交通部门表示，原有渡轮将于下月停航，同时新开两条公交线路。不少市民一早来到桥头拍照留念，\
         附近商户也盼望客流增加。工程负责人介绍，施工期间克服了洪水和软土地基等困难，没有发生安全事故。",
    ),
    (
        "zh2",
        "过江只需十分钟，青川大桥通车",
        "青川两岸居民终于告别渡轮。随着大桥通车，开车过江只需十分钟，公交线路也同步开通。这座大桥的建设用了四年。\n\
         一位在对岸上班的教师告诉记者，她以后每天可以多睡半个钟头。当地政府预计，物流成本将明显下降，\
         果农的收入有望提高。警方提醒司机注意横风，夜间行驶应当减速，货车暂时只能使用外侧车道。",
    ),
    (
        "zh3",
        "白山茶园迎来春茶丰收",
        "今年雨水充足，白山茶园的春茶产量比去年增加两成。茶农们天不亮就上山采摘，加工厂的机器昼夜不停。\n\
         合作社负责人说，新茶已经接到许多外地订单，价格保持稳定。村里还办起了制茶培训班，\
         吸引年轻人回乡学习手艺。农业专家建议及时修剪枝条并补充肥料，为夏秋两季的生长打好基础。",
    ),
];
