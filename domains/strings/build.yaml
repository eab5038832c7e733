# Everyday transformations of names, dates, addresses, paths, logs and prices. The data is made up.
domain: strings
build: {timeout: 20}
tasks:
  - name: first_name
    train:
      - ['Kwame Nakamura', 'Kwame']
      - ['Mateo Okafor', 'Mateo']
      - ['Chloé Costa', 'Chloé']
      - ['Dmitri Dubois', 'Dmitri']
      - ['Søren Okafor', 'Søren']
    test:
      - ['Quentin Novak', 'Quentin']
      - ['Bartholomew Müller', 'Bartholomew']
      - ['Nadia Haddad', 'Nadia']
  - name: last_name
    train:
      - ['Chloé Ng', 'Ng']
      - ['Rosa Haddad', 'Haddad']
      - ['Søren Smith', 'Smith']
      - ['Uma Ito', 'Ito']
      - ['Søren Bartholomew Ito', 'Ito']
    test:
      - ['Hiro Okafor', 'Okafor']
      - ['Jo Haddad', 'Haddad']
      - ['Rosa Rosa Smith', 'Smith']
  - name: initials
    train:
      - ['Viktor García', 'V.G.']
      - ['Dmitri Ito', 'D.I.']
      - ['Søren Novak', 'S.N.']
      - ['Lucia Smith', 'L.S.']
      - ['Rosa Müller', 'R.M.']
    test:
      - ['Søren Okafor', 'S.O.']
      - ['Tariq Novak', 'T.N.']
      - ['Priya Costa', 'P.C.']
  - name: surname_first
    train:
      - ['Nadia Rossi', 'Rossi, Nadia']
      - ['Olaf Ito', 'Ito, Olaf']
      - ['Olaf Dubois', 'Dubois, Olaf']
      - ['Jo Ng', 'Ng, Jo']
      - ['Zoë García', 'García, Zoë']
    test:
      - ['Wen Ng', 'Ng, Wen']
      - ['Chloé Ito', 'Ito, Chloé']
      - ['Jo Walker', 'Walker, Jo']
  - name: given_name_first
    train:
      - ['Rossi, Priya', 'Priya Rossi']
      - ['Petrov, Ximena', 'Ximena Petrov']
      - ['Brennan, Jo', 'Jo Brennan']
      - ['Smith, Chloé', 'Chloé Smith']
      - ['Haddad, Quentin', 'Quentin Haddad']
    test:
      - ['Rossi, Farid', 'Farid Rossi']
      - ['Silva, Eve', 'Eve Silva']
      - ['Okafor, Nadia', 'Nadia Okafor']
  - name: initial_and_surname
    train:
      - ['Viktor Müller', 'V. Müller']
      - ['Yusuf Costa', 'Y. Costa']
      - ['Søren Rossi', 'S. Rossi']
      - ['Kwame Dubois', 'K. Dubois']
      - ['Tariq Silva', 'T. Silva']
    test:
      - ['Søren Petrov', 'S. Petrov']
      - ['Chloé Müller', 'C. Müller']
      - ['Ines Silva', 'I. Silva']
  - name: login
    train:
      - ['Wen Müller', 'wmüller']
      - ['Bartholomew Patel', 'bpatel']
      - ['Uma Ito', 'uito']
      - ['Viktor Petrov', 'vpetrov']
      - ['Jo Kim', 'jkim']
    test:
      - ['Viktor Dubois', 'vdubois']
      - ['Ann Petrov', 'apetrov']
      - ['Lucia García', 'lgarcía']
  - name: name_to_address
    train:
      - ['Tariq Smith', 'tariq.smith@example.com']
      - ['Priya Okafor', 'priya.okafor@example.com']
      - ['Grace Patel', 'grace.patel@example.com']
      - ['Eve Ng', 'eve.ng@example.com']
      - ['Mateo Kim', 'mateo.kim@example.com']
    test:
      - ['Priya Müller', 'priya.müller@example.com']
      - ['Farid Petrov', 'farid.petrov@example.com']
      - ['Mateo Costa', 'mateo.costa@example.com']
  - name: shout_surname
    train:
      - ['Ines Nakamura', 'Ines NAKAMURA']
      - ['Nadia Costa', 'Nadia COSTA']
      - ['Ines Haddad', 'Ines HADDAD']
      - ['Lucia Kim', 'Lucia KIM']
      - ['Hiro Nakamura', 'Hiro NAKAMURA']
    test:
      - ['Chloé García', 'Chloé GARCÍA']
      - ['Eve Ng', 'Eve NG']
      - ['Viktor Ng', 'Viktor NG']
  - name: greeting
    train:
      - ['Ann Silva', 'Dear Ann,']
      - ['Søren García', 'Dear Søren,']
      - ['Ines Patel', 'Dear Ines,']
      - ['Ann Nakamura', 'Dear Ann,']
      - ['Nadia Costa', 'Dear Nadia,']
    test:
      - ['Lucia Brennan', 'Dear Lucia,']
      - ['Søren Rossi', 'Dear Søren,']
      - ['Eve Walker', 'Dear Eve,']
  - name: capitalise_name
    train:
      - ['tariq okafor', 'Tariq Okafor']
      - ['olaf costa', 'Olaf Costa']
      - ['mateo kim', 'Mateo Kim']
      - ['dmitri silva', 'Dmitri Silva']
      - ['uma kim', 'Uma Kim']
    test:
      - ['bartholomew novak', 'Bartholomew Novak']
      - ['chloé novak', 'Chloé Novak']
      - ['olaf garcía', 'Olaf García']
  - name: drop_title
    train:
      - ['Dr Dmitri Rossi', 'Dmitri Rossi']
      - ['Prof. Dmitri Lee', 'Dmitri Lee']
      - ['Ms Rosa Smith', 'Rosa Smith']
      - ['Dr Tariq Lee', 'Tariq Lee']
      - ['Mr Grace Brennan', 'Grace Brennan']
    test:
      - ['Ms Eve Johansson', 'Eve Johansson']
      - ['Mr Tariq Dubois', 'Tariq Dubois']
      - ['Mr Dmitri Smith', 'Dmitri Smith']
  - name: address_to_name
    train:
      - ['olaf.silva@north.net', 'Olaf Silva']
      - ['chloé.nakamura@draft.net', 'Chloé Nakamura']
      - ['ximena.johansson@north.org', 'Ximena Johansson']
      - ['quentin.lee@summary.example', 'Quentin Lee']
      - ['lucia.nakamura@light.example', 'Lucia Nakamura']
    test:
      - ['ann.walker@plan.com', 'Ann Walker']
      - ['wen.johansson@river.net', 'Wen Johansson']
      - ['farid.dubois@order.org', 'Farid Dubois']
  - name: month_code
    train:
      - ['22 July, 1983 (35 years old)', 'JUL']
      - ['20 November, 1968 (50 years old)', 'NOV']
      - ['27 April, 1970 (48 years old)', 'APR']
      - ['7 July, 1969 (49 years old)', 'JUL']
      - ['12 September, 2003 (15 years old)', 'SEP']
    test:
      - ['1 December, 1943 (75 years old)', 'DEC']
      - ['9 May, 2000 (18 years old)', 'MAY']
      - ['15 April, 1984 (34 years old)', 'APR']
  - name: year
    train:
      - ['3/6/1994', '1994']
      - ['8/2/1978', '1978']
      - ['11/4/2010', '2010']
      - ['20/8/1976', '1976']
      - ['16/1/2028', '2028']
    test:
      - ['3/11/1994', '1994']
      - ['26/7/1965', '1965']
      - ['6/8/1975', '1975']
  - name: iso_to_european
    train:
      - ['2005-11-11', '11/11/2005']
      - ['1961-12-13', '13/12/1961']
      - ['2009-07-24', '24/07/2009']
      - ['1960-12-06', '06/12/1960']
      - ['1971-03-01', '01/03/1971']
    test:
      - ['1969-10-15', '15/10/1969']
      - ['1968-10-27', '27/10/1968']
      - ['2026-08-22', '22/08/2026']
  - name: american_to_iso
    train:
      - ['03/18/1994', '1994-03-18']
      - ['03/01/2020', '2020-03-01']
      - ['12/21/1951', '1951-12-21']
      - ['09/24/1963', '1963-09-24']
      - ['07/28/1967', '1967-07-28']
    test:
      - ['04/01/1974', '1974-04-01']
      - ['04/10/1982', '1982-04-10']
      - ['04/25/2014', '2014-04-25']
  - name: punctuate_date
    train:
      - ['20250609', '2025-06-09']
      - ['20190727', '2019-07-27']
      - ['19660124', '1966-01-24']
      - ['19950822', '1995-08-22']
      - ['20240914', '2024-09-14']
    test:
      - ['20140318', '2014-03-18']
      - ['19690917', '1969-09-17']
      - ['19520825', '1952-08-25']
  - name: short_year
    train:
      - ['1 March 1973', '73']
      - ['16 October 1972', '72']
      - ['2 June 1965', '65']
      - ['18 August 2016', '16']
      - ['2 April 1963', '63']
    test:
      - ['2 February 1974', '74']
      - ['18 January 2014', '14']
      - ['11 October 1958', '58']
  - name: hours_and_minutes
    train:
      - ['1975-12-09T16:38:32Z', '16:38']
      - ['2011-09-08T14:32:34Z', '14:32']
      - ['1983-09-07T22:33:56Z', '22:33']
      - ['1965-07-15T14:08:26Z', '14:08']
      - ['1980-07-03T10:04:42Z', '10:04']
    test:
      - ['1965-03-23T06:42:19Z', '06:42']
      - ['1968-05-05T20:42:23Z', '20:42']
      - ['1962-07-16T14:14:47Z', '14:14']
  - name: mail_user
    train:
      - ['system.invoice@index.io', 'system.invoice']
      - ['server.index@green.io', 'server.index']
      - ['cache58@plan.example', 'cache58']
      - ['draft.invoice@budget.org', 'draft.invoice']
      - ['data@green.example', 'data']
    test:
      - ['paper@light.org', 'paper']
      - ['query@market.org', 'query']
      - ['alpha05@query.net', 'alpha05']
  - name: mail_domain
    train:
      - ['budget.river@market.org', 'market.org']
      - ['draft.backup@light.org', 'light.org']
      - ['backup.summary@data.com', 'data.com']
      - ['river.order@plan.net', 'plan.net']
      - ['alpha.river@summary.net', 'summary.net']
    test:
      - ['data.server@system.org', 'system.org']
      - ['budget.report@report.net', 'report.net']
      - ['green.summary@report.example', 'report.example']
  - name: bracketed_address
    train:
      - ['Quentin Silva <invoice@alpha.com>', 'invoice@alpha.com']
      - ['Viktor Haddad <system@north.example>', 'system@north.example']
      - ['Mateo Walker <plan@light.org>', 'plan@light.org']
      - ['Hiro Rossi <summary@light.org>', 'summary@light.org']
      - ['Mateo Dubois <budget@photo.com>', 'budget@photo.com']
    test:
      - ['Chloé Johansson <query@backup.com>', 'query@backup.com']
      - ['Chloé Kim <river@system.net>', 'river@system.net']
      - ['Tariq Ng <light@plan.com>', 'light@plan.com']
  - name: mask_address
    train:
      - ['alpha@backup.org', 'a***@backup.org']
      - ['data@alpha.com', 'd***@alpha.com']
      - ['data@server.net', 'd***@server.net']
      - ['green@index.org', 'g***@index.org']
      - ['budget@plan.org', 'b***@plan.org']
    test:
      - ['server@backup.com', 's***@backup.com']
      - ['index@cache.com', 'i***@cache.com']
      - ['north@data.example', 'n***@data.example']
  - name: url_host
    train:
      - ['http://docs.summary.org/data', 'docs.summary.org']
      - ['http://photo.io/report/plan/plan/value', 'photo.io']
      - ['http://notes.example/order/index/table/north', 'notes.example']
      - ['http://plan.example/light', 'plan.example']
      - ['http://docs.value.io/system', 'docs.value.io']
    test:
      - ['http://docs.light.org/budget', 'docs.light.org']
      - ['http://value.net/alpha/green/budget/value', 'value.net']
      - ['http://value.example/data/report/alpha/notes', 'value.example']
  - name: query_id
    train:
      - ['https://notes.net/find?id=818174&page=24&q=invoice', '818174']
      - ['https://market.org/find?id=61740&q=notes&page=20', '61740']
      - ['https://north.com/find?page=9&id=9920&q=north', '9920']
      - ['https://alpha.com/find?q=green&id=48477&page=7', '48477']
      - ['https://notes.example/find?q=alpha&page=9&id=47', '47']
    test:
      - ['https://photo.example/find?id=91&q=data&page=12', '91']
      - ['https://report.org/find?page=16&q=report&id=3776', '3776']
      - ['https://index.com/find?q=index&page=1&id=2656', '2656']
  - name: file_name
    train:
      - ['/table/draft.pdf', 'draft.pdf']
      - ['/notes/cache/cache/plan.py', 'plan.py']
      - ['/query/order/data/paper.txt', 'paper.txt']
      - ['/budget/budget.py', 'budget.py']
      - ['/invoice/data/system.py', 'system.py']
    test:
      - ['/summary/order/server/query.md', 'query.md']
      - ['/green/green/summary/table/query.txt', 'query.txt']
      - ['/alpha/market/order/photo/notes.txt', 'notes.txt']
  - name: folder
    train:
      - ['/north/budget/green/photo.pdf', '/north/budget/green']
      - ['/query/index/plan/plan/data.xlsx', '/query/index/plan/plan']
      - ['/cache/value/invoice/plan.jpeg', '/cache/value/invoice']
      - ['/draft/backup/value/backup/notes.pdf', '/draft/backup/value/backup']
      - ['/green/invoice/alpha/index/order.jpeg', '/green/invoice/alpha/index']
    test:
      - ['/photo/green/summary/invoice/notes.pdf', '/photo/green/summary/invoice']
      - ['/green/notes/index/invoice.py', '/green/notes/index']
      - ['/paper/summary/report/table.jpeg', '/paper/summary/report']
  - name: extension
    train:
      - ['query.old.jpeg', 'jpeg']
      - ['summary.v2.md', 'md']
      - ['index.py', 'py']
      - ['data.old.jpeg', 'jpeg']
      - ['photo.old.py', 'py']
    test:
      - ['river.old.md', 'md']
      - ['notes.v2.pdf', 'pdf']
      - ['cache.v2.pdf', 'pdf']
  - name: drop_extension
    train:
      - ['value.v2.jpeg', 'value.v2']
      - ['plan.pdf', 'plan']
      - ['budget.v2.xlsx', 'budget.v2']
      - ['order.v2.md', 'order.v2']
      - ['north.txt', 'north']
    test:
      - ['cache.old.jpeg', 'cache.old']
      - ['alpha.txt', 'alpha']
      - ['invoice.pdf', 'invoice']
  - name: file_stem
    train:
      - ['/report/river.pdf', 'river']
      - ['/river/value/query/invoice.xlsx', 'invoice']
      - ['/cache/data/draft_11.pdf', 'draft_11']
      - ['/data/index/value/invoice/report_08.jpeg', 'report_08']
      - ['/light/value/plan/budget/river.txt', 'river']
    test:
      - ['/system/query/north_61.py', 'north_61']
      - ['/system/cache/summary/north_05.txt', 'north_05']
      - ['/summary/plan/order/summary/plan.pdf', 'plan']
  - name: windows_to_unix
    train:
      - ['invoice\data\order\plan\draft', 'invoice/data/order/plan/draft']
      - ['market\backup\invoice\north\query', 'market/backup/invoice/north/query']
      - ['market\photo', 'market/photo']
      - ['budget\summary\report\market\photo', 'budget/summary/report/market/photo']
      - ['budget\light\budget\backup\cache', 'budget/light/budget/backup/cache']
    test:
      - ['light\index\table\draft\notes', 'light/index/table/draft/notes']
      - ['index\summary\backup', 'index/summary/backup']
      - ['budget\plan\system\table\cache', 'budget/plan/system/table/cache']
  - name: log_level
    train:
      - ['1997-06-15 05:06:00 [INFO] 72.21.90.108 user=draft: order summary cache server', 'INFO']
      - ['1989-07-03 01:45:30 [WARN] 96.139.236.115 user=summary: server table north', 'WARN']
      - ['1953-11-14 07:51:40 [DEBUG] 11.97.9.119 user=notes: data summary', 'DEBUG']
      - ['1958-10-11 11:17:21 [INFO] 68.192.184.177 user=index: plan report table', 'INFO']
      - ['2026-11-03 00:52:14 [INFO] 122.184.245.120 user=order: data query north', 'INFO']
    test:
      - ['1966-08-06 00:51:59 [ERROR] 211.178.198.39 user=market: index index', 'ERROR']
      - ['2008-06-26 19:05:32 [WARN] 101.193.41.64 user=query: value budget', 'WARN']
      - ['2011-09-18 10:10:27 [INFO] 253.19.68.160 user=notes: draft query', 'INFO']
  - name: log_client
    train:
      - ['2013-12-15 05:14:08 [DEBUG] 118.159.229.173 user=invoice: green order system order', '118.159.229.173']
      - ['1965-05-10 08:36:17 [ERROR] 66.189.67.51 user=alpha: backup invoice', '66.189.67.51']
      - ['1980-03-10 18:12:20 [INFO] 102.65.63.130 user=river: value draft', '102.65.63.130']
      - ['2009-01-04 00:30:56 [WARN] 216.115.235.96 user=budget: invoice draft budget', '216.115.235.96']
      - ['1974-10-27 18:12:59 [INFO] 96.132.222.46 user=alpha: data order order system', '96.132.222.46']
    test:
      - ['1950-02-21 19:45:39 [ERROR] 56.10.95.88 user=photo: summary data', '56.10.95.88']
      - ['1954-10-24 20:58:13 [INFO] 210.84.105.174 user=server: market plan', '210.84.105.174']
      - ['1959-04-02 15:35:30 [INFO] 105.26.204.102 user=system: photo value green notes', '105.26.204.102']
  - name: log_message
    train:
      - ['1970-07-23 08:26:18 [ERROR] 107.245.14.80 user=table: server query query report', 'server query query report']
      - ['1996-11-07 12:46:25 [WARN] 242.2.112.231 user=backup: draft notes cache', 'draft notes cache']
      - ['2023-06-15 05:08:00 [INFO] 142.37.165.207 user=cache: paper market', 'paper market']
      - ['1997-12-17 05:09:22 [ERROR] 42.134.44.237 user=notes: cache north', 'cache north']
      - ['1975-05-05 01:58:30 [ERROR] 14.156.238.163 user=cache: light market', 'light market']
    test:
      - ['1970-11-26 07:39:25 [WARN] 213.122.47.145 user=summary: cache river', 'cache river']
      - ['1970-07-12 03:09:15 [WARN] 11.227.144.216 user=order: budget system index draft', 'budget system index draft']
      - ['1999-10-15 17:54:40 [ERROR] 167.108.79.150 user=invoice: cache system server', 'cache system server']
  - name: log_summary
    train:
      - ['2007-09-15 05:01:00 [DEBUG] 120.61.115.196 user=market: backup north cache', 'market@120.61.115.196 (DEBUG)']
      - ['1963-02-05 11:27:23 [INFO] 206.114.130.131 user=system: budget value', 'system@206.114.130.131 (INFO)']
      - ['1966-02-24 10:49:46 [INFO] 14.193.130.230 user=cache: photo report notes market', 'cache@14.193.130.230 (INFO)']
      - ['1964-04-05 15:18:51 [WARN] 176.202.185.239 user=invoice: server market', 'invoice@176.202.185.239 (WARN)']
      - ['1982-03-11 19:17:57 [DEBUG] 37.66.129.247 user=north: paper data', 'north@37.66.129.247 (DEBUG)']
    test:
      - ['2028-09-08 10:23:02 [WARN] 47.104.42.163 user=data: index cache backup data', 'data@47.104.42.163 (WARN)']
      - ['1964-09-02 20:54:23 [DEBUG] 143.134.149.177 user=draft: green value cache', 'draft@143.134.149.177 (DEBUG)']
      - ['1997-05-13 11:36:09 [ERROR] 85.196.21.114 user=invoice: market table', 'invoice@85.196.21.114 (ERROR)']
  - name: price
    train:
      - ['Data Plan Value: $981.04 each', '981.04']
      - ['Report Table Budget: $990.95 each', '990.95']
      - ['Value Query Query: $227.24 each', '227.24']
      - ['North: $525.50 each', '525.50']
      - ['Budget: $233.90 each', '233.90']
    test:
      - ['Draft River: $3.95 each', '3.95']
      - ['Paper Plan: $366.83 each', '366.83']
      - ['Market North: $604.23 each', '604.23']
  - name: drop_thousands
    train:
      - ['18,661', '18661']
      - ['4,990', '4990']
      - ['160,324,700', '160324700']
      - ['1,608,335', '1608335']
      - ['3,370', '3370']
    test:
      - ['5,453,579,282', '5453579282']
      - ['49,376,134', '49376134']
      - ['881,414,921', '881414921']
  - name: decimal_comma
    train:
      - ['€576.59', '576,59 EUR']
      - ['€662.97', '662,97 EUR']
      - ['€617.87', '617,87 EUR']
      - ['€255.20', '255,20 EUR']
      - ['€46.08', '46,08 EUR']
    test:
      - ['€26.62', '26,62 EUR']
      - ['€244.20', '244,20 EUR']
      - ['€934.10', '934,10 EUR']
  - name: quantity
    train:
      - ['system x565 at $964.32', '565']
      - ['river x26 at $623.86', '26']
      - ['river x179 at $317.14', '179']
      - ['table x50 at $802.78', '50']
      - ['query x7 at $764.71', '7']
    test:
      - ['alpha x672 at $180.31', '672']
      - ['value x30 at $40.15', '30']
      - ['light x948 at $966.40', '948']
  - name: phone_digits
    train:
      - ['(486) 844-3180', '4868443180']
      - ['(243) 325-3659', '2433253659']
      - ['(368) 778-0063', '3687780063']
      - ['(943) 699-1922', '9436991922']
      - ['(001) 192-5200', '0011925200']
    test:
      - ['(020) 101-9538', '0201019538']
      - ['(161) 333-1001', '1613331001']
      - ['(471) 213-4556', '4712134556']
  - name: format_phone
    train:
      - ['4054405598', '(405) 440-5598']
      - ['7490606815', '(749) 060-6815']
      - ['7089319426', '(708) 931-9426']
      - ['0834005717', '(083) 400-5717']
      - ['2795849243', '(279) 584-9243']
    test:
      - ['3721178155', '(372) 117-8155']
      - ['1661605344', '(166) 160-5344']
      - ['6882637289', '(688) 263-7289']
  - name: mask_card
    train:
      - ['5827 8527 7493 9059', '**** 9059']
      - ['8344 9223 5985 2573', '**** 2573']
      - ['4121 3622 4464 2353', '**** 2353']
      - ['3670 0663 8470 3114', '**** 3114']
      - ['0369 9639 3217 2496', '**** 2496']
    test:
      - ['6362 4677 0968 6541', '**** 6541']
      - ['7104 8323 8519 2506', '**** 2506']
      - ['8058 5673 2681 7837', '**** 7837']
  - name: acronym
    train:
      - ['value budget data data', 'VBDD']
      - ['cache budget report notes query', 'CBRNQ']
      - ['value light system server paper', 'VLSSP']
      - ['draft invoice plan table', 'DIPT']
      - ['river invoice cache alpha summary', 'RICAS']
    test:
      - ['photo order notes', 'PON']
      - ['north value green', 'NVG']
      - ['photo server system', 'PSS']
  - name: slug
    train:
      - ['Alpha Plan Order Green Value', 'alpha-plan-order-green-value']
      - ['Order North Server', 'order-north-server']
      - ['Data Light Cache', 'data-light-cache']
      - ['Query System Backup North', 'query-system-backup-north']
      - ['Table Data', 'table-data']
    test:
      - ['Invoice Value Plan Index', 'invoice-value-plan-index']
      - ['North Query Market Value Notes', 'north-query-market-value-notes']
      - ['Photo Plan Cache Budget', 'photo-plan-cache-budget']
  - name: snake_to_camel
    train:
      - ['paper_index', 'paperIndex']
      - ['river_server_value', 'riverServerValue']
      - ['system_report', 'systemReport']
      - ['notes_value_plan', 'notesValuePlan']
      - ['market_draft_paper_photo', 'marketDraftPaperPhoto']
    test:
      - ['backup_order_alpha', 'backupOrderAlpha']
      - ['photo_summary_cache_green', 'photoSummaryCacheGreen']
      - ['market_light_market', 'marketLightMarket']
  - name: city
    train:
      - ['343 Green Road, New York, 37381', 'New York']
      - ['344 Draft St, Buenos Aires, 46327', 'Buenos Aires']
      - ['286 Budget Road, Buenos Aires, 72737', 'Buenos Aires']
      - ['277 Market St, Cape Town, 25797', 'Cape Town']
      - ['239 Server Road, San Luis Obispo, 61250', 'San Luis Obispo']
    test:
      - ['313 Budget Road, Oslo, 18772', 'Oslo']
      - ['110 Light Road, Oslo, 25155', 'Oslo']
      - ['399 River St, Buenos Aires, 46564', 'Buenos Aires']
  - name: third_field
    train:
      - ['044;584;San Luis Obispo;light;cache', 'San Luis Obispo']
      - ['cache;Accra;cache;budget;105', 'cache']
      - ['green;index;980;Oslo;992', '980']
      - ['green;Oslo;system;049;Cape Town', 'system']
      - ['148;system;916;table;Buenos Aires', '916']
    test:
      - ['Cape Town;San Luis Obispo;Perth;light;496', 'Perth']
      - ['693;054;Cape Town;Kyoto;notes', 'Cape Town']
      - ['Oslo;cache;781;Perth;Accra', '781']
